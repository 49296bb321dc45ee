"""A picture for each algorithm: BPE as a tree, WordPiece as a staircase, and Unigram as a lattice."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from tokviz.engines import Tokenizer
from tokviz.engines.bpe import BpeTrace, Merge, Node
from tokviz.engines.unigram import Edge, Segmentation, UnigramTrace
from tokviz.engines.wordpiece import WordPieceTrace
from tokviz.text import counted
from tokviz.ui.common.chips import Chip, chip
from tokviz.ui.common.stepper import Diagram, Looks, Words, tint, token_tint

_HEADING_ROWS = 0.8
_LEVEL_ROWS = 1.25

_LATEST_TRIES = 5

_ARC_ROWS = 1.0
_ROWS_IN_TABLE = 5
_COUNTABLE = 10**9


def merge_tree(tokenizer: Tokenizer, trace: BpeTrace) -> Diagram:
    if trace.whole is not None and [root.id for root in trace.roots] != [trace.whole]:
        return _looked_up(tokenizer, trace, trace.whole)
    scene = Diagram(len(trace.leaves))
    top = _HEADING_ROWS if _head_with_characters(scene, tokenizer, trace) else 0
    _draw(scene, tokenizer, trace, top)
    missing = _missing(tokenizer, trace)
    scene.step(_beginning(tokenizer, trace), *missing)
    for merge, rivals in trace.steps:
        left, right, made = (_chip(tokenizer, node) for node in (merge.left, merge.right, merge.made))
        tied = bool(rivals) and rivals[0].rule.rank == merge.rule.rank
        why = "are the leftmost pair of the lowest rank" if tied else "have the lowest rank"
        why = why if rivals else "are the only pair with a rank"
        scene.step(
            *(left, " and ", right, f" {why}, so they become ", made),
            at=merge.left.end,
            heading="Pairs that could join, by rank",
            table=[_offer(tokenizer, offer) for offer in (merge, *rivals)],
        )
    # The page opens on this step, so it explains itself.
    legend = [" A rank (#) is how early in training a merge was learnt."] * bool(trace.steps)
    scene.final_step(tokenizer, trace.ids, _ending(trace), *(missing or legend))
    return scene


def _draw(scene: Diagram, tokenizer: Tokenizer, trace: BpeTrace, top: float) -> None:
    places = {leaf: (leaf.start + 0.5, top) for leaf in trace.leaves}
    looks = {leaf: {0: "live"} for leaf in trace.leaves}
    notes = {}
    for step, (merge, _) in enumerate(trace.steps, 1):
        children = places[merge.left], places[merge.right]
        x, row = (children[0][0] + children[1][0]) / 2, max(row for _, row in children) + _LEVEL_ROWS
        places[merge.made], notes[merge.made] = (x, row), _rank(merge)
        looks[merge.made] = {step: "now", step + 1: "live"}
        for child, (child_x, child_row) in zip((merge.left, merge.right), children, strict=True):
            looks[child] |= {step: "joining", step + 1: "past"}
            branch = f"M{child_x} {child_row + 0.5}V{row - 0.32}L{x} {row + 0.12}v0.3"
            scene.line(branch, {step: "now", step + 1: "past"})
        for leaf in trace.leaves:
            if merge.made.start <= leaf.start < merge.made.end:
                looks[leaf] |= {step: "joining merged", step + 1: "past"}
    for at, root in enumerate(trace.roots):
        looks[root][len(trace.steps) + 1] = f"token {token_tint(tokenizer, root.id, at)}"
    for node, (x, row) in sorted(places.items(), key=lambda place: place[0].start):  # in reading order
        reach = min(x - node.start, node.end - x)
        scene.box(_chip(tokenizer, node, note=notes.get(node, "")), x - reach, x + reach, row, looks[node])


def _head_with_characters(scene: Diagram, tokenizer: Tokenizer, trace: BpeTrace) -> bool:
    """Write each character that the tree starts from as several bytes over those bytes."""
    data = [tokenizer.token_bytes(leaf.id) for leaf in trace.leaves]
    starts = [at for at, part in enumerate(data) if not b"\x80" <= part < b"\xc0"]
    spans = [(start, end) for start, end in pairwise([*starts, len(data)]) if end - start > 1]
    for start, end in spans:
        scene.box(chip(b"".join(data[start:end])), start, end, -0.1, {0: "bar character"})
    return bool(spans)


def _beginning(tokenizer: Tokenizer, trace: BpeTrace) -> str:
    in_bytes = all(isinstance(tokenizer.token_label(leaf.id), bytes) for leaf in trace.leaves)
    symbols = counted(len(trace.leaves), "byte" if in_bytes else "symbol")
    start = "BPE starts" if trace.whole is None else "Without its look-up of the whole word, BPE would start"
    return f"{start} from {symbols}. A pair's rank is how early in training it was learnt."


def _missing(tokenizer: Tokenizer, trace: BpeTrace) -> Words:
    if not trace.missing:
        return []
    if any(leaf.id == tokenizer.unknown_id for leaf in trace.leaves):
        fate = "an unknown token stands in"
    elif any(tokenizer.piece(leaf.id).startswith("<0x") for leaf in trace.leaves):
        fate = "it falls back on bytes"
    else:
        fate = "that is dropped"
    return [" The vocabulary lacks ", chip("".join(dict.fromkeys(trace.missing))[:20]), f", so {fate}."]


def _ending(trace: BpeTrace) -> str:
    if trace.whole is not None and trace.steps:
        return "The whole word is an entry, so the library skips these merges; they end in the same token."
    if len(trace.roots) == 1:
        return "One token is left, so there is nothing to join."
    return f"No merge joins any two of these, so merging stops at {counted(len(trace.roots), 'token')}."


def _looked_up(tokenizer: Tokenizer, trace: BpeTrace, whole: int) -> Diagram:
    """An entry that merging would never reach: the only step is the look-up."""
    scene = merge_tree(tokenizer, replace(trace, steps=[], roots=[], whole=None))
    scene.box(chip(tokenizer.token_label(whole)), 0, scene.columns, scene.rows, {0: "bar token t0"})
    scene.steps = []
    otherwise = f"Merges alone would stop at {len(trace.roots)} tokens."
    scene.final_step(tokenizer, [whole], f"The whole word is an entry, so nothing is merged. {otherwise}")
    return scene


def _offer(tokenizer: Tokenizer, merge: Merge) -> Words:
    return [_chip(tokenizer, merge.left), _chip(tokenizer, merge.right), _rank(merge)]


def _rank(merge: Merge) -> str:
    """Marked, because it stands beside IDs, and is the same number only in some vocabularies."""
    return f"#{merge.rule.rank}"


def _chip(tokenizer: Tokenizer, node: Node, look: str = "", note: str = "") -> Chip:
    return chip(tokenizer.token_label(node.id), look, note)


def matches(tokenizer: Tokenizer, trace: WordPieceTrace) -> Diagram:
    scene, unknown = Diagram(len(trace.word)), chip(tokenizer.piece(trace.unknown_id), "unknown")
    for at, char in enumerate(trace.word):
        scene.box(chip(char), at, at + 1, 0, {0: "bar character"})
    if not trace.attempts:
        scene.step(
            f"This word has {len(trace.word):,} characters. Any over {trace.limit:,} becomes ",
            unknown,
            " untried.",
        )
        return scene

    scene.step(
        "WordPiece tries the whole word, then ever shorter beginnings, until one is in the vocabulary."
    )
    last, taken = len(trace.attempts) + 1, 0
    tries: list[Words] = []
    for step, (start, end, piece, found) in enumerate(trace.attempts, 1):
        tries = [[chip(piece), "no" if found is None else str(found)], *tries[: _LATEST_TRIES - 1]]
        if found is None and step == len(trace.attempts):
            scene.box(chip(piece), start, end, taken + 1, {step: "bar missed"})
            outcome = " is not in the vocabulary, and nothing shorter is left."
        elif found is None:
            scene.box(chip(piece), start, end, taken + 1, {step: "bar missed", step + 1: "gone"})
            scene.box(chip("×"), end - 1, end, taken + 1, {step + 1: "cross"})
            outcome = " is not in the vocabulary: drop a character."
        else:
            kept = {step + 1: f"bar token {tint(taken)}"} | (
                {last: "bar past struck"} if trace.failed else {}
            )
            scene.box(chip(piece), start, end, taken + 1, {step: "bar now"} | kept)
            outcome = " is in the vocabulary: take it" + (
                ", and go on from its end." if end < scene.columns else "."
            )
            taken += 1
        scene.step(chip(piece), outcome, at=end, heading="Latest look-ups, and their IDs", table=tries)

    if trace.failed:
        scene.box(unknown, 0, scene.columns, taken + 2, {last: "bar token unknown"})
        stuck = chip(trace.attempts[-1].piece)
        ending: Words = ["Not even ", stuck, " is an entry, so the whole word becomes ", unknown]
    else:
        ending = [f"{counted(taken, 'token')} from {counted(last - 1, 'look-up')}."]
        ending += [" Each × ends a longer try that failed."] * (taken < last - 1)
    scene.final_step(tokenizer, trace.ids, *ending)
    return scene


def lattice(tokenizer: Tokenizer, trace: UnigramTrace) -> Diagram:
    scene = Diagram(len(trace.word), opening=len(trace.word) + 1)

    def piece(edge: Edge, look: str = "", note: str = "") -> Chip:
        unknown = edge.id == tokenizer.unknown_id
        return chip(tokenizer.piece(edge.id) if unknown else trace.word[edge.start : edge.end], look, note)

    def row(path: Segmentation, first: int, count: int) -> Words:
        """Some of a path's pieces, and its score."""
        first = max(0, min(first, len(path.edges) - count))
        before, after = ["…"] * (first > 0), ["…"] * (first + count < len(path.edges))
        return [*before, *map(piece, path.edges[first : first + count]), *after, _score(path.score)]

    for at, char in enumerate(trace.word):
        scene.box(chip(char), at, at + 1, _ARC_ROWS - 0.1, {0: "bar character"})
    looks = _looks(tokenizer, trace)
    for edge, lane in _lanes(list(looks)).items():
        scene.box(
            piece(edge, note=_score(edge.score, 1)), edge.start, edge.end, _ARC_ROWS + 1 + lane, looks[edge]
        )
    _draw_arcs(scene, trace)

    ways = f"{trace.path_count:,}" if trace.path_count < _COUNTABLE else f"over {_COUNTABLE:,}"
    scene.step(
        "Each bar is an entry that fits, with its score: the log of its probability. "
        f"Ways to spell the word: {ways}."
    )
    for end, paths in enumerate(trace.arrivals, 1):
        scene.step(
            *("The best way to spell ", chip(trace.word[max(0, end - 20) : end]), " ends in "),
            *(piece(paths[0].edges[-1]), f" and scores {_score(paths[0].score)}."),
            at=end,
            heading="Ways to get here, by score",
            table=[row(path, len(path.edges), 4) for path in paths[:_ROWS_IN_TABLE]],
        )
    forks = [_fork(path, trace.paths[0]) for path in trace.paths]
    table = [row(path, fork - 1, 10) for path, fork in zip(trace.paths, forks, strict=True)]
    for place, path in enumerate(trace.paths):
        scene.step(
            *_verdict(tokenizer, trace, path, place),
            at=path.edges[forks[place]].end if place else None,
            heading="Best path and runners-up",
            table=table,
            chosen=place,
        )
    return scene


def _fork(path: Segmentation, best: Segmentation) -> int:
    """Which of a path's edges is the first to leave the best path."""
    return next((at for at, edge in enumerate(path.edges) if edge not in best.edges), 0)


def _looks(tokenizer: Tokenizer, trace: UnigramTrace) -> dict[Edge, Looks]:
    first_verdict = len(trace.word) + 1
    looks = {}
    for step, paths in enumerate(trace.arrivals, 1):
        for path in paths:
            won = path is paths[0]
            looks[path.edges[-1]] = {
                0: "bar live",
                1: "bar past",
                step: "bar now" if won else "bar joining",
                step + 1: "bar live" if won else "bar past",
                first_verdict: "bar past",
            }
    for step, path in enumerate(trace.paths, first_verdict):
        for at, edge in enumerate(path.edges):
            look = f"token {token_tint(tokenizer, edge.id, at)}" if step == first_verdict else "now"
            looks[edge] |= {step: f"bar {look}", step + 1: "bar past"}
    return looks


def _lanes(edges: list[Edge]) -> dict[Edge, int]:
    """A row for each edge, the shortest at the top, so that no two overlap."""
    taken: defaultdict[int, set[int]] = defaultdict(set)
    lanes = {}
    for edge in sorted(edges, key=lambda edge: (edge.end - edge.start, edge.start)):
        columns = range(edge.start, edge.end)
        lanes[edge] = next(lane for lane in range(len(edges)) if taken[lane].isdisjoint(columns))
        taken[lanes[edge]].update(columns)
    return lanes


def _draw_arcs(scene: Diagram, trace: UnigramTrace) -> None:
    first_verdict = len(trace.word) + 1
    arcs = {
        paths[0].edges[-1]: {step: "now", step + 1: "past"} for step, paths in enumerate(trace.arrivals, 1)
    }
    for step, path in enumerate(trace.paths, first_verdict):
        for edge in path.edges:
            looks = arcs.setdefault(edge, {})
            looks |= {step: "now", step + 1: "past" if edge.end in looks else "gone"}
    for (start, end, _, _), looks in arcs.items():
        height = _ARC_ROWS * (1.3 - 0.9 / (end - start) ** 0.7)
        scene.line(
            f"M{start} {_ARC_ROWS}C{start} {_ARC_ROWS - height} {end} {_ARC_ROWS - height} {end} {_ARC_ROWS}",
            looks,
        )


def _verdict(tokenizer: Tokenizer, trace: UnigramTrace, path: Segmentation, place: int) -> Words:
    if place:
        gap = trace.paths[0].score - path.score
        behind = f"{gap:.2f} behind the best" if gap >= 0.005 else "all but level with the best"
        return [f"Runner-up {place} scores {_score(path.score)}, {behind}."]
    words: Words = [f"The best path scores {_score(path.score)}: the sum of its pieces' scores."]
    if absent := "".join(trace.word[e.start : e.end] for e in path.edges if e.id == tokenizer.unknown_id):
        fate = (
            "each such run is one unknown token"
            if tokenizer.unknown_id in trace.ids
            else "it falls back on bytes"
        )
        words += [" No entry spells ", chip(absent[:20]), f", so {fate}."]
    return words


def _score(score: float, places: int = 2) -> str:
    return f"{score:.{places}f}".replace("-", "−")
