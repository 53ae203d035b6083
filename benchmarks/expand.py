"""The mean average precision of `expand` over the pages of many sites, from three seeds a set.

    python benchmarks/expand.py CORPUS [--pages 10] [--draws 0]

CORPUS has `detail/SITE` and `list/SITE`, each with its pages and a `truth.jsonl`. Every set is looked for in
the same collection: the first pages of all sites. A set's members come from a list below, from the sites'
labels, or from a menu's links; listed ones that no page has as a text of its own, or between commas,
are left out.
"""

import random
import re
import time
from html import unescape
from statistics import mean

import corpus

import wrapind
from wrapind.pages.page import read_file

NBA = """
Atlanta Hawks, Boston Celtics, Charlotte Bobcats, Chicago Bulls, Cleveland Cavaliers, Dallas Mavericks,
Denver Nuggets, Detroit Pistons, Golden State Warriors, Houston Rockets, Indiana Pacers, Los Angeles
Clippers, Los Angeles Lakers, Memphis Grizzlies, Miami Heat, Milwaukee Bucks, Minnesota Timberwolves, New
Jersey Nets, New Orleans Hornets, New York Knicks, Oklahoma City Thunder, Orlando Magic, Philadelphia 76ers,
Phoenix Suns, Portland Trail Blazers, Sacramento Kings, San Antonio Spurs, Toronto Raptors, Utah Jazz,
Washington Wizards
"""
STATES = """
Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware, Florida, Georgia, Hawaii,
Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine, Maryland, Massachusetts, Michigan,
Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada, New Hampshire, New Jersey, New Mexico, New
York, North Carolina, North Dakota, Ohio, Oklahoma, Oregon, Pennsylvania, Rhode Island, South Carolina,
South Dakota, Tennessee, Texas, Utah, Vermont, Virginia, Washington, West Virginia, Wisconsin, Wyoming
"""
MAKES = """
Acura, Aston Martin, Audi, Bentley, BMW, Bugatti, Buick, Cadillac, Chevrolet, Chrysler, Daewoo, Dodge,
Ferrari, Fiat, Ford, GMC, Honda, Hummer, Hyundai, Infiniti, Isuzu, Jaguar, Jeep, Kia, Lamborghini, Land
Rover, Lexus, Lincoln, Lotus, Maserati, Maybach, Mazda, Mercedes-Benz, Mercury, Mini, Mitsubishi, Nissan,
Oldsmobile, Plymouth, Pontiac, Porsche, Ram, Rolls-Royce, Saab, Saturn, Scion, Smart, Subaru, Suzuki, Tesla,
Toyota, Volkswagen, Volvo
"""
GENRES = """
Action, Adventure, Animation, Biography, Comedy, Crime, Documentary, Drama, Family, Fantasy, Film-Noir,
Game-Show, History, Horror, Music, Musical, Mystery, News, Reality-TV, Romance, Sci-Fi, Science Fiction,
Short, Sport, Talk-Show, Thriller, War, Western
"""

# Seeds; listed members; the labelled SITE/FIELD that hold members; the links whose texts are members.
SETS = {
    "genres": (
        ["Comedy", "Drama", "Thriller"],
        GENRES,
        r".*(imdb|anime|simkl|trakt).*/genres?",
        None,
    ),
    "programming languages": (
        ["Python", "Java", "Rust"],
        "",
        r"github.*/language",
        r'/trending/[^"?]+\?since=\w+"',
    ),
    "spoken languages": (["English", "French", "Japanese"], "", None, r"spoken_language_code="),
    "basketball teams": (["Boston Celtics", "Miami Heat", "Utah Jazz"], NBA, None, None),
    "baseball teams": (["Seattle Mariners", "New York Yankees", "Boston Red Sox"], "", r".*mlb.*/team", None),
    "football clubs": (["Paris SG", "FC Barcelona", "Real Madrid"], "", r"transfermarkt/club", None),
    "US states": (["Ohio", "Texas", "Oregon"], STATES, None, None),
    "car makes": (["Ford", "Honda", "Volvo"], MAKES, None, None),
    "plays": (["Hamlet", "Macbeth", "King Lear"], "", r".*shakespeare/play", None),
}


def key(text):
    return " ".join(unescape(text).split()).casefold()


def read_collection(folder, count):
    """The pages, and the labelled values of each SITE/FIELD on them."""
    pages, labelled = [], {}
    for site in [*corpus.sites(folder, "detail"), *corpus.sites(folder, "list")]:
        for row in corpus.truth(site)[:count]:
            pages.append(read_file(row["page"]))
            for field, value in (pair for record in row["records"] for pair in record.items()):
                values = value if isinstance(value, list) else [value]
                labelled.setdefault(f"{site.name}/{field}", set()).update(map(key, filter(None, values)))
    return pages, labelled


def members_of(pages, labelled):
    members = {name: set() for name in SETS}
    texts = set()
    for source in (page.source() for page in pages):
        found = re.findall(r">\s*([^<>\s][^<>]{1,200})<", source)
        texts.update(key(piece) for text in found for piece in text.split(","))
        for name, (_, _, _, link) in SETS.items():
            if link:
                found = re.findall(rf'href="[^"]*{link}[^>]*>(?:\s*<span[^>]*>)?\s*([^<]+)<', source)
                members[name].update(filter(None, map(key, found)))
    for name, (_, listed, fields, _) in SETS.items():
        members[name].update(texts.intersection(map(key, listed.split(","))) - {""})
        members[name].update(*(labelled[each] for each in labelled if fields and re.fullmatch(fields, each)))
    return members


def average_precision(ranked, wanted):
    places = [place for place, text in enumerate(ranked, 1) if key(text) in wanted]
    return sum(hit / place for hit, place in enumerate(places, 1)) / len(wanted)


def main():
    parser = corpus.arguments(__doc__)
    parser.add_argument("--pages", type=int, default=10, help="of each site")
    parser.add_argument("--draws", type=int, default=0, help="use so many random draws of seeds instead")
    parser.add_argument("--ranking", default="walk")
    args = parser.parse_args()
    pages, labelled = read_collection(args.corpus, args.pages)
    print(f"{len(pages)} pages, {sum(len(page.content) for page in pages) / 1e6:.0f} MB")
    scores = []
    for name, members in members_of(pages, labelled).items():
        draws = [random.Random(number).sample(sorted(members), 3) for number in range(args.draws)]
        for seeds in draws or [SETS[name][0]]:
            started = time.process_time()
            try:
                ranked = [
                    member.text for member in wrapind.expand(pages, seeds, ranking=args.ranking).members
                ]
            except wrapind.WrapindError:
                ranked = []
            scores.append(average_precision(ranked, members - set(map(key, seeds))))
            seconds = time.process_time() - started
            print(
                f"{name:22} {len(members):4} members  AP {scores[-1]:.3f}  {seconds:5.1f} s  {seeds}",
                flush=True,
            )
    print(f"mean average precision {mean(scores):.3f}")


if __name__ == "__main__":
    main()
