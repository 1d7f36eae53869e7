"""The one declaration of a feature vector, shared by its encoder, its readers and the docs."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Feature:
    name: str
    start: int
    size: int
    meaning: str

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.size)


@dataclass
class Layout:
    """Named spans of a vector of numbers from 0 to 1. `layout["hand"]` is that span's slice."""

    features: list[Feature] = field(default_factory=list)
    size: int = 0
    _summary_size: int | None = None

    def add(self, name: str, size: int, meaning: str) -> int:
        """Appends a feature, and returns its offset for the rules to use as a constant.

        Args:
            name: What the feature is called.
            size: How many numbers it has.
            meaning: One line that explains it.
        """
        start = self.size
        self.features.append(Feature(name, start, size, meaning))
        self.size += size
        return start

    def end_summary(self) -> None:
        """Marks the features after this as long tables, which a dense layer can do without."""
        self._summary_size = self.size

    @property
    def summary_size(self) -> int:
        return self.size if self._summary_size is None else self._summary_size

    def __getitem__(self, name: str) -> slice:
        for feature in self.features:
            if feature.name == name:
                return feature.span
        raise KeyError(f"no feature {name!r}; there are {[each.name for each in self.features]}")
