#!/usr/bin/env python3
"""Writes the model files from the vendors' data. See docs/cpus.md."""
import argparse
from pathlib import Path

import amd
import intel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vendors", type=Path, help="holds intel/ and amd/")
    parser.add_argument("output", type=Path, help="usually tma/models")
    args = parser.parse_args()
    found = [*intel.models(args.vendors / "intel"), *amd.models(args.vendors / "amd")]
    by_name = {model.name: model for model in found}
    for model in found:
        (args.output / f"{model.name}.tma").write_text(model.text(by_name.get(model.extends)))


if __name__ == "__main__":
    main()
