"""`bergy load` on files that a test makes."""


class Loader:
    def __init__(self, bergy):
        self.bergy = bergy

    def write(self, name, content):
        path = self.bergy.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def __call__(self, content, *options, name="in.csv", code=0):
        """Loads `content` into the table `t`, and returns what the command said."""
        return self.bergy.run("load", "t", self.write(name, content), *options, code=code)[1]

    def error(self, content, *options, name="in.csv"):
        return self(content, *options, name=name, code=1)

    def rows(self):
        return self.bergy.scan("t")

    def column(self, name):
        return [row[name] for row in self.bergy.scan("t", select=name)]

    def types(self):
        metadata = self.bergy.metadata("t")
        return {field["name"]: field["type"] for field in metadata["schemas"][-1]["fields"]}
