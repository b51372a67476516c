import io

import numpy as np
import pytest

from raglan_tune.errors import UsageError
from raglan_tune.lengths import read_lengths


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def read(tmp_path, data, column=None):
    (tmp_path / "file").write_bytes(data.encode() if isinstance(data, str) else data)
    return read_lengths(tmp_path / "file", column)


@pytest.mark.parametrize(
    "data",
    [
        "12\n0\n7",
        "\ufeff12\r\n0\r\n\r\n 7 \r\n",
        "12\r0\r7\r",
        "length\n12\n0\n7\n",
        "# saved by NumPy\n1.200000000000000000e+01\n0.0\n7.0\n",
        ",length\n0,12\n1,0\n2,7\n",
        ",0\n0,12\n1,0\n2,7\n",
        'text,"tokens; all"\n"a, b\nc",12\nd,0\n5,"7"\n,\n',
        "Text;Länge\na,b;12\nb;0\nc;7\n".encode("cp1252"),
        "name\tlength\r\na\t12\r\nb\t0\r\nc\t7\r\n".encode("utf-16"),
        "a,12\nb,0\nc,7\n",
        "a,12\nb,0\nc,7\nTotal,19\n",
        "a,12\nb,0\ntotal,7\n",
        npy(np.array([12, 0, 7], ">i2")),
        npy(np.array([[12.0], [0], [7]])),
    ],
)
def test_it_reads_what_people_export(tmp_path, data):
    assert read(tmp_path, data) == [12, 0, 7]


@pytest.mark.parametrize("column", ["length", "2"])
def test_a_column_is_picked_by_name_or_number(tmp_path, column):
    assert read(tmp_path, "id,length\n1,12\n2,7\n", column) == [12, 7]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("id,length\n1,12\n", "line 2: several columns have numbers; give --column one of id, length"),
        ("3\n\n-1\n", "line 3: -1 is not a whole number"),
        ("2.5\n3\n", "line 1: 2.5 is not a whole number"),
        ("12x\n3\n", "line 1: '12x' is not a number"),
        ("3\nnan\n", "line 2: nan is not"),
        ("3\n99999999999\n", "line 2: 99999999999 is not"),
        ("n\n3\nmany\n", "line 3: 'many' is not a number"),
        ("3\n1,234\n", "line 2: it has 2 columns, but line 1 has 1"),
        ("3\n1.000\n", "line 2: 1.000 may be a fraction or thousands"),
        ("", "no lengths"),
        ("length\n", "no lengths"),
        ("0\n0\n", "every length is 0"),
        (b"PK\3\4\0\0", "line 1: this is neither text nor an .npy"),
        (npy(np.ones((2, 2))), r"shape \[2, 2\]"),
        (npy(np.array([1, -2])), "element 1: -2 is not"),
        (npy(np.arange(9))[:-3], "file: .*(EOF|read)"),
    ],
)
def test_anything_else_gets_the_line_and_the_cause(tmp_path, data, words):
    with pytest.raises(UsageError, match=words):
        read(tmp_path, data)
