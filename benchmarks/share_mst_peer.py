"""OpenDP's MST at epsilon 1, for share_formal.py. It needs `opendp[mbi]` and pandas.

    python share_mst_peer.py IN.csv SCHEMA.json OUT.csv

Each number is cut into at most 32 even bins, the first of which holds the lowest value alone.
"""

import json
import sys
from pathlib import Path

import numpy as np
import opendp.prelude as dp
import polars as pl

# (1, 1e-8)-DP buys 0.0172 in zCDP, which privkit spends. At that value OpenDP 0.16 rounds its own
# 14 selections to just over their budget and stops, so it gets a little more, at which it runs.
RHO = 0.01735


def main(source: str, schema: str, output: str) -> None:
    dp.enable_features("contrib")
    columns = json.loads(Path(schema).read_text())["columns"]
    keys = {name: spec["categories"] for name, spec in columns.items() if "categories" in spec}
    cuts = {
        name: (np.unique(np.linspace(*spec["range"], 32)[:-1].round()) + 0.5).tolist()
        for name, spec in columns.items()
        if "range" in spec
    }
    context = dp.Context.compositor(
        data=pl.read_csv(source).cast(dict.fromkeys(cuts, pl.Float64)).lazy(),
        privacy_unit=dp.unit_of(contributions=1),
        privacy_loss=dp.loss_of(rho=RHO),
    )
    query = context.query(rho=RHO).select(*columns)
    table = query.contingency_table(keys=keys, cuts=cuts, algorithm=dp.mbi.MST()).release()
    # With mbi 1.1, the default of "round" ties columns together: every wife gets a high income.
    rows = table.synthesize(method="sample")
    rows.with_columns(pl.col(*cuts).round()).write_csv(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
