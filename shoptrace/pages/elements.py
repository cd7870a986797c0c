"""The elements of a page by tag and attribute, from one walk. Each selector would take another."""

from collections import defaultdict
from sys import intern

from selectolax.lexbor import LexborHTMLParser, LexborNode


class Elements:
    """Every answer is in document order. No caller may alter one."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        tags, nodes, values = [], defaultdict(list), defaultdict(list)
        for node in tree.root.traverse() if tree.root else ():
            if node.is_element_node:
                tags.append(tag := intern(node.tag or ""))
                nodes[tag].append(node)
                for name, value in node.attributes.items():
                    values[name].append(value or "")
        self.tags, self._nodes, self._values = tags, dict(nodes), dict(values)

    def has_any(self, *names: str) -> bool:
        """Is one of these the name of a tag or an attribute?"""
        return any(name in self._nodes or name in self._values for name in names)

    def nodes(self, tag: str) -> list[LexborNode]:
        return self._nodes.get(tag, [])

    def values(self, attribute: str, tag: str = "") -> list[str]:
        """Of each element that has the attribute, and the tag if one is given."""
        if not tag or attribute not in self._values:
            return self._values.get(attribute, [])
        return [node.attrs[attribute] or "" for node in self.nodes(tag) if attribute in node.attrs]

    def classes(self) -> set[str]:
        return set(" ".join(set(self.values("class"))).split())
