"""Texts that are hard to tokenize: real ones in many scripts, and seeded random Unicode."""

# ruff: noqa: RUF001

import random
import unicodedata

REAL = [
    "Ça déçoit, naïve 東京 🙂",
    "Die Straße über den Fluß ist GESPERRT. İstanbul'da ılık bir gün, ǅ ﬁ ½ ㌔ Ⅷ.",
    "Съешь же ещё этих мягких французских булок. ΟΔΥΣΣΕΥΣ, ἀρχή.",
    "明日は雨が降るでしょう。ｶﾞｷﾞ ＡＢＣ。我们今天去北京，好吗？𠀋",
    "오늘 날씨가 좋네요. \u1112\u1161\u11ab\u1100\u1173\u11af 가\u11a7",
    "مَرْحَبًا بالعالم ١٢٣ ﷺ. שָׁלוֹם עוֹלָם",
    "नमस्ते दुनिया, क़िला। বাংলা ভাষা தமிழ் மொழி ภาษาไทยไม่มีช่องว่าง Tiếng Việt có dấu",
    "👩‍👩‍👧‍👦 🇫🇷🇯🇵🇺 👍🏽 ❤️ 1️⃣",
    "It's 3.14159; they'll say: \"I'M don't\"  \t tabs\r\nand\n\n  lines \n",
    "[CLS] a[SEP]b [MASK] <s></s> <mask>  <mask>x <|endoftext|> <|im_start|>user [unused1] "
    "|||EMAIL_ADDRESS|||",
    "",
    " ",
]
_SPACES = " " * 12 + "\t\n\r\x0b\x0c\x85\xa0\u1680\u180e\u2003\u200b\u200d\u2028\u202f\u3000\ufeff\u2581"
_CONTROLS = "\0\x01\x1c\x1f\x7f\x9f\xad\u202e\ue000\ufffd\uffff\U000e0001"
_WORDS = [word for text in REAL for word in text.split(" ")]


def _is_stable(character):
    """Keeps the characters whose class is the same in every library's version of Unicode."""
    then, now = unicodedata.ucd_3_2_0.category(character), unicodedata.category(character)
    return then == now and now not in ("Cn", "Cs", "Co")


_STABLE = [chr(code) for code in range(0x20100) if _is_stable(chr(code))]
_MARKS = [character for character in _STABLE if unicodedata.category(character)[0] == "M"]
_SMALL = [character for character in _STABLE if not "\u3400" <= character <= "\ud7a3"]


def random_texts(count, parts=12, seed=0):
    generator = random.Random(seed)
    kinds = [_SPACES, _SPACES, _CONTROLS, _WORDS, _WORDS, _STABLE, _SMALL, _MARKS, "abcdeEst'019.,-_$"]
    return [
        "".join(
            generator.choice(generator.choice(kinds)) * generator.choice([1, 1, 1, 1, 2, 5])
            for _ in range(generator.randrange(2 * parts))
        )
        for _ in range(count)
    ]
