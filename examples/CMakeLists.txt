# Each example links an archive of only the operators that it calls, so that it need not wait for the others
# to be built. Your own program links Raglan::raglan.
add_custom_target(raglan_examples)

function(add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPERATORS")
  raglan_add_library(raglan_for_${name} STATIC ${arg_OPERATORS})
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE raglan_for_${name})
  add_dependencies(raglan_examples ${name})
endfunction()

add_example(first SOURCES first.cpp OPERATORS sequence_pool)
add_example(first_in_c SOURCES first.c OPERATORS sequence_pool)
add_example(step_rnn
  SOURCES step_rnn.cpp
  OPERATORS arithmetic array_to_lod_tensor lod_rank_table lod_tensor_to_array reorder_lod_tensor_by_rank
            sequence_last_step shrink_rnn_memory unary)

if(TARGET raglan_io)
  # These examples use Raglan::io without libzip, so that they need only the C and C++ libraries.
  add_example(saved_lstm SOURCES saved_lstm.cpp ../io/formats/zip_absent.cpp OPERATORS layers)
  add_example(tag_text SOURCES tag_text.cpp ../io/formats/zip_absent.cpp OPERATORS crf_decoding layers lookup_table)
  add_executable(embed_ids embed_ids.cpp ../io/formats/zip_absent.cpp)
  target_link_libraries(embed_ids PRIVATE raglan_models_code Raglan::raglan)
  add_dependencies(raglan_examples embed_ids)
  foreach(name saved_lstm tag_text embed_ids)
    target_link_libraries(${name} PRIVATE raglan_io_code raglan_internals)
    target_link_options(${name} PRIVATE LINKER:--gc-sections $<$<NOT:$<BOOL:${RAGLAN_SANITIZERS}>>:-s>)
  endforeach()
endif()

if(TARGET raglan_text)
  # Every library but those of C and C++ is linked statically, so the program's size is all that it needs.
  add_executable(embed_text embed_text.c)
  find_library(RAGLAN_UTF8PROC_ARCHIVE libutf8proc.a)
  find_library(RAGLAN_PCRE2_ARCHIVE libpcre2-8.a)
  target_link_libraries(embed_text PRIVATE Raglan::text)
  if(RAGLAN_UTF8PROC_ARCHIVE AND RAGLAN_PCRE2_ARCHIVE)
    target_link_libraries(embed_text PRIVATE "${RAGLAN_UTF8PROC_ARCHIVE}" "${RAGLAN_PCRE2_ARCHIVE}")
  endif()
  target_link_options(embed_text PRIVATE LINKER:--gc-sections,--as-needed $<$<NOT:$<BOOL:${RAGLAN_SANITIZERS}>>:-s>)
  add_dependencies(raglan_examples embed_text)
endif()

add_executable(on_gpu on_gpu.cpp)
target_link_libraries(on_gpu PRIVATE Raglan::gpu)

find_package(ICU QUIET COMPONENTS uc data)
if(NOT ICU_FOUND)
  message(STATUS "Leaving out the example rank_paragraphs: it needs ICU")
  return()
endif()
add_example(rank_paragraphs
  SOURCES rank_paragraphs/corpus.cpp rank_paragraphs/main.cpp rank_paragraphs/score.cpp rank_paragraphs/text.cpp
  OPERATORS arithmetic clip lookup_table reshape sequence_pool)
target_link_libraries(rank_paragraphs PRIVATE raglan_decode ICU::uc ICU::data)
# Optimise the plain loops fully, so that the comparison is fair.
set_source_files_properties(rank_paragraphs/score.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;$<$<NOT:$<BOOL:${RAGLAN_PORTABLE}>>:-march=native>")
