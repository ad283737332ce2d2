"""Prints a figure beside the bound that it should keep."""


def report(what: str, figure: float, least: float | None = None, most: float | None = None) -> None:
    line = f"{what:<72}{figure:8.2f}"
    if least is not None:
        line += f"   at least {least:<5g}{'met' if figure >= least else 'MISSED'}"
    if most is not None:
        line += f"   at most {most:<6g}{'met' if figure <= most else 'MISSED'}"
    print(line, flush=True)
