"""HTML pages from a package's templates, and figures as every report spells them."""

from typing import Any

_UNMEASURED = "–"


def render_page(package: str, template: str, /, **values: Any) -> str:
    """Fill in a file of the package's `templates` folder. Every value is escaped."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": number, "percent": percent, "count": count}
    # As globals, the values reach imported macros too.
    return environment.get_template(template, globals=values).render()


def number(value: float | None, places: int = 2) -> str:
    return _UNMEASURED if value is None else f"{value:.{places}f}"


def percent(share: float | None) -> str:
    return _UNMEASURED if share is None else f"{share:.1%}"


def count(value: int | None) -> str:
    return _UNMEASURED if value is None else f"{value:,}"
