"""What `Simulation.run` returns. NumPy is imported only when it is first read."""

import os
from typing import TYPE_CHECKING, Any

from flowyard.model.errors import ModelError
from flowyard.model.results.repeating import uncondensed

if TYPE_CHECKING:
    from flowyard.model.files.tables import Table
    from flowyard.model.simulation import Simulation
    from flowyard.model.trace.curves import Curve
    from flowyard.model.trace.trace import Trace


class Results:
    """The trace of a run, from its start to its present."""

    def __init__(self, simulation: "Simulation") -> None:
        self.simulation = simulation

    def __getitem__(self, target: str) -> "Curve":
        """The times and the values of a figure: `times, levels = results["Silo.level"]`."""
        return self.trace.curve(target)

    @property
    def trace(self) -> "Trace":
        from flowyard.model.trace.trace import Trace

        return Trace(self.simulation)

    def table(self, *targets: str) -> "Table":
        """A row for each event and each saved step. By default it has every level, rate, speed and value."""
        from flowyard.model.trace.trace_table import chosen_table, whole_table

        self.simulation.plant.settle()
        whole = uncondensed(self.simulation)
        trace = Results(whole).trace
        return chosen_table(trace, targets, trace.model) if targets else whole_table(whole, trace)

    def to_csv(self, path: str | os.PathLike[str], *targets: str) -> None:
        from flowyard.model.files.tables import write_csv

        write_csv(path, self.table(*targets))

    def to_pandas(self, *targets: str) -> Any:
        """The table as a DataFrame, indexed by time."""
        try:
            import pandas
        except ImportError:
            raise ModelError("to_pandas needs pandas, which is not installed: pip install pandas.") from None
        headings, rows = self.table(*targets)
        frame = pandas.DataFrame(rows, columns=headings, dtype=float)
        return frame.iloc[:, 1:].set_index(frame.iloc[:, 0])
