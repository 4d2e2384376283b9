"""Pages for the scripted web that have nothing wrong with them, and assets."""

from tests.support.scripted import Answer


def essay(topic, words=60):
    return "<p>" + " ".join(f"{topic}{number}" for number in range(words)) + ".</p>"


def sound(name, body="", head="", title=None, **more):
    head += f'<meta name="description" content="All about {name}."><title>{name if title is None else title}</title>'
    return Answer(f"<!doctype html><head>{head}</head><main><h1>{name}</h1>{essay(name)}{body}</main>", **more)


def to(*targets):
    return " ".join(f'<a href="{target}">see</a>' for target in targets)


def file(content_type, body="data", **headers):
    return Answer(body, headers={"Content-Type": content_type, **headers})


def sheet(body, **headers):
    return file("text/css", body, **headers)


def styled(*targets):
    return "".join(f'<link rel="stylesheet" href="{target}">' for target in targets)


def image(target):
    return f'<img alt="" src="{target}">'


PNG = file("image/png", "pixels")
