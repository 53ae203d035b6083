import pytest

from wrapind import WrapindError
from wrapind.labels.tagged import read_conll, read_inline


def values(pages):
    return [[(page.page.content[start:end], field) for start, end, field in page.spans] for page in pages]


def read(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode())
    return (read_conll if name.endswith(".conll") else read_inline)(path)


def test_the_samples(samples):
    assert values(read_inline(samples / "talks.txt"))[3] == [
        ("Zoë Brandt", "speaker"),
        ("Birch Hall", "room"),
        ("4 pm", "time"),
    ]
    assert values(read_conll(samples / "talks.conll"))[1] == [("Zoë Brandt", "speaker"), ("Room 4", "room")]


def test_a_tag_that_is_never_closed_is_text(tmp_path):
    [page] = read(tmp_path, "a.txt", "<ada@example.org> <n>3</n> rooms <BR> R&amp;D")
    assert page.page.content == "<ada@example.org> 3 rooms <BR> R&amp;D"


@pytest.mark.parametrize(
    "markup", ["<all><doc id='1'>{}</doc></all>", "<?xml version='1.0'?>\n<note>{}</note>\n"]
)
def test_xml_has_entities_and_a_root(tmp_path, markup):
    assert values(read(tmp_path, "a.xml", markup.format("A &lt; <firm>R&amp;D</firm>"))) == [
        [("R&D", "firm")]
    ]


def test_a_folder_has_a_text_a_file(tmp_path):
    (tmp_path / "b.txt").write_text("nobody")
    (tmp_path / "a.txt").write_text("<who>Ada</who>")
    assert values(read_inline(tmp_path)) == [[("Ada", "who")], []]


@pytest.mark.parametrize("tags", ["B-x I-x B-x O", "I-x I-x B-x O", "B-x E-x S-x O", "B-x L-x U-x O"])
def test_conll_schemes(tmp_path, tags):
    lines = "".join(f"{word} NN {tag}\r\n" for word, tag in zip("ab#d", tags.split()))
    assert values(read(tmp_path, "a.conll", "# id = 1\r\n" + lines)) == [[("a b", "x"), ("#", "x")]]


def test_conll_documents(tmp_path):
    pages = read(tmp_path, "a.conll", "-DOCSTART- O\n\na I-x\n\nb I-x\n\n-DOCSTART- O\n\nc O\n")
    assert [page.page.content for page in pages] == ["a\nb", "c"]
    assert values(pages) == [[("a", "x"), ("b", "x")], []]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "<a>x</a>\n<a>y", "line 2: <a> is not closed"),
        ("a.txt", "x</a>", "closes nothing"),
        ("a.txt", "z <a>x <b>y</b></a>", "cannot overlap"),
        ("a.txt", "<doc><a>x</a>", "<doc> is not closed"),
        ("a.txt", "plain", "has no labels"),
        ("a.conll", "a B-x\nb person", "line 2: 'b person' is not a token and its tag"),
        ("a.conll", "", "has no labels"),
    ],
)
def test_faults_are_named(tmp_path, name, content, message):
    with pytest.raises(WrapindError, match=message):
        read(tmp_path, name, content)
