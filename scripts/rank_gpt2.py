"""Make assets/undertrained/gpt2.json. It downloads GPT-2's embedding table, and nothing else of the model.

python -m scripts.rank_gpt2
"""

import tokviz
from tokviz.cli.common import progress_bar
from tokviz.vocabulary.undertrained import PATH, TOP, on_hub, rank, reference_ids, stored_form


def main() -> None:
    tokenizer = tokviz.load("gpt2")
    model = on_hub(tokenizer)
    assert model
    if not (embeddings := model.on_disk()):
        download = model.look_up()
        print(f"Downloading {download}.")
        with progress_bar(model.repo) as progress:
            embeddings = download.run(progress)
    ranking = rank(tokenizer, embeddings, reference_ids(tokenizer), TOP)
    PATH.write_text(stored_form(ranking), encoding="utf-8", newline="\n")
    print(f"Wrote the first {len(ranking.candidates)} of {ranking.entries:,} entries to {PATH}.")


if __name__ == "__main__":
    main()
