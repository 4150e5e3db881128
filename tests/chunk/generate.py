"""Random documents whose body text can be told from headings, column names and markup."""

import random

from tests.chunk.helpers import builder, on

from chunkmill.convert.builder import grid_cells

SCRIPTS = [
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "абвгдежзиклмнопрстуфхцчшщ",
    "山水火木人口日月天地大小龘",
    "あいうえおカキクケコ한국어글",
    "ابتثجحخدذرزس",
    "कखगघचिीुे्",
    "ÀÉÎÕÜßﬁ\u0301\u0308",
    "😀🚀👩\u200d🔬𝒜",
]
BODY = frozenset("".join(SCRIPTS))
HEADING_LETTERS, NAME_LETTERS = "αβγδεζηθικλμ", "աբգդեզէըթժ"
GAPS = [" "] * 30 + [". ", ". ", ", ", "。", "、", "\n", "\n\n", "  ", "\t", "; ", "|", "/", "\xa0"]
GAPS += [" <b> ", "! ", "\x07", "\u200b", " `` "]


def body_only(text):
    return "".join(filter(BODY.__contains__, text))


class Generated:
    def __init__(self, seed, scale):
        self.random = random.Random(seed)
        self.scale = scale
        self.out = builder()
        self.body = []  # (character, page) in reading order
        self.labels = []  # headings and column names
        self.page = 1
        kinds = [self.paragraph] * 4 + [self.heading] * 3
        kinds += [self.two_pages, self.code, self.list, self.table, self.picture, self.slide]
        for _ in range(self.random.randint(1, 14)):
            self.page += self.random.random() < 0.4
            self.random.choice(kinds)()

    def size(self, most):
        return int(self.random.random() ** 4 * most * self.scale) + 1

    def words(self, count, letters=None):
        pick = self.random
        letters = letters or pick.choice(SCRIPTS + SCRIPTS[:1] * 5)
        words = [
            "".join(pick.choices(letters, k=self.size(400) if pick.random() < 0.01 else 3))
            for _ in range(count)
        ]
        return "".join(word + pick.choice(GAPS) for word in words[1:]) + words[0]

    def text(self, most):
        text = self.words(self.size(most))
        self.body += [(char, self.page) for char in body_only(text)]
        return text

    def label(self, letters, most):
        self.labels.append(self.words(self.size(most), letters))
        return self.labels[-1]

    def heading(self, parent=None):
        text = self.label(HEADING_LETTERS, self.random.choice([3, 3, 3, 60]))
        self.out.heading(text, self.random.randint(0, 5), parent, [on(self.page)])

    def paragraph(self, parent=None):
        self.out.text(self.text(200), "text", parent, [on(self.page)])

    def two_pages(self):
        first = self.text(150)
        self.page += 1
        text = f"{first} {self.text(150)}"
        places = [on(self.page - 1, 0, len(first)), on(self.page, len(first) + 1, len(text))]
        self.out.text(text, prov=places)

    def code(self, parent=None):
        lines = [" " * 4 * self.random.randint(0, 3) + self.text(8) for _ in range(self.size(30))]
        self.out.text("\n".join(lines), "code", parent, [on(self.page)])

    def list(self):
        groups = [self.out.group("list")]
        for number in range(self.size(40)):
            marker = self.random.choice(["", f"{number}."])
            item = self.out.list_item(self.text(15), groups[-1], marker, [on(self.page)])
            roll = self.random.random()
            if roll < 0.5:
                groups.append(self.out.group("list", item))
            elif roll < 0.55:
                self.code(item)
            elif roll < 0.7 and len(groups) > 1:
                groups.pop()

    def table(self):
        pick = self.random
        width, height = pick.choice([(self.size(40), self.size(3)), (3, self.size(60))])
        head = [[self.label(NAME_LETTERS, pick.choice([1] * 20 + [40])) for _ in range(width)]]
        head = head if pick.random() < 0.8 else self.forget(width)
        caption = self.text(10) if pick.random() < 0.3 else ""
        rows = [
            [
                self.text(pick.choice([0] * 30 + [80])) if pick.random() < 0.9 else ""
                for _ in range(width)
            ]
            for _ in range(height)
        ]
        table = self.out.table(grid_cells(head + rows, len(head)), prov=[on(self.page)])
        if caption:
            self.out.caption(caption, table, [on(self.page)])

    def forget(self, count):
        del self.labels[-count:]
        return []

    def picture(self):
        picture = self.out.picture(prov=[on(self.page)])
        if self.random.random() < 0.5:
            self.out.caption(self.text(20), picture, [on(self.page)])

    def slide(self):
        slide = self.out.group("slide")
        for add in self.heading, self.paragraph:
            if self.random.random() < 0.7:
                add(slide)
