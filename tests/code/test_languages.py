import pytest

from dhee.memory.code import http_routes

# A file that defines `total`, and one that uses it. A third file of each language has a `total` of its own.
PAIRS = {
    "python": ("a/cart.py", "def total(): pass", "b/pay.py", "from a import cart\ncart.total()"),
    "javascript": ("a/cart.js", "exports.total = function () {}", "b/pay.js", "const { total } = require('../a/cart')"),
    "typescript": (
        "a/cart.ts",
        "export const total = (n: number) => n",
        "b/pay.ts",
        "import { total } from '@/a/cart'",
    ),
    "tsx": ("a/cart.tsx", "export function total() { return <b/> }", "b/pay.tsx", "import {total} from '../a/cart.js'"),
    "go": ("a/cart.go", "package a\nfunc total() {}", "a/pay.go", "package a\nfunc pay() { total() }"),
    "rust": ("src/cart.rs", "pub fn total() {}", "src/pay.rs", "use crate::cart::{total, Other};"),
    "java": ("a/Cart.java", "class Cart { static int total() {} }", "b/P.java", "import static a.Cart.total;"),
    "c": ("a/cart.h", "int total(void);", "b/pay.c", '#include "a/cart.h"\nint pay() { return total(); }'),
    "cpp": ("a/cart.hpp", "namespace ns { int total(); }", "b/pay.cpp", "#include <a/cart.hpp>\nint n = ns::total();"),
    "ruby": ("a/cart.rb", "def total\nend", "b/pay.rb", "require_relative '../a/cart'\ntotal"),
    "bash": ("a/cart.sh", "total() { :; }", "b/pay.sh", 'source "$ROOT/a/cart.sh"\ntotal'),
}


@pytest.mark.parametrize("language", PAIRS)
def test_a_use_is_found_through_its_import(project, language):
    defining, definition, using, use = PAIRS[language]
    rival = f"z/other.{defining.rpartition('.')[2]}"
    (app := project()).write({defining: definition, using: use, rival: definition})

    rows = app.rows("impact", f"{defining}:total")

    assert next(iter(rows)) == using and rows[using].startswith(("imports `total`", "uses `total`"))
    assert not rows.get(rival, "").startswith(("imports", "uses"))


@pytest.mark.parametrize(
    ("line", "routes"),
    [
        ('@app.route("/cart", methods=["GET", "POST"])', ["GET,POST /cart"]),
        ("@router.delete('/cart/{id}')", ["DELETE /cart/{id}"]),
        ('urlpatterns = [\n    path("cart/", views.cart),', ["ANY /cart/"]),
        ("app.post('/cart', async (req, res) => {", ["POST /cart"]),
        ("@Get(':id')", ["GET /:id"]),
        ('@PostMapping(value = "/cart")', ["POST /cart"]),
        ('mux.HandleFunc("GET /cart", show)', ["GET /cart"]),
        ('\tr.PUT("/cart", update)', ["PUT /cart"]),
        ('    .route("/cart", get(show).post(add))', ["GET,POST /cart"]),
        ('#[get("/cart")]', ["GET /cart"]),
        ("Rails.application.routes.draw do\n  get '/cart', to: 'cart#show'", ["GET /cart"]),
        ("axios.post('/cart', body)", []),
        ("const reply = await api.get('/cart', options)", []),
        ("// app.get('/old', show)", []),
        ("settings.get('name', None)", []),
    ],
)
def test_routes(line, routes):
    assert [f"{route.method} {route.path}" for route in http_routes.read(line)] == routes


@pytest.mark.parametrize("saved", ["\ufeff{}", "{}# caf\udce9\n", "{}def broken(:\n", "crlf"])
def test_a_file_as_it_is_really_saved_has_the_same_card(project, saved):
    text = '@app.get("/cart")\ndef show():\n    pass\n'
    text = text.replace("\n", "\r\n") if saved == "crlf" else saved.format(text)
    (app := project()).write({"web.py": text.encode(errors="surrogateescape")})

    card = app.sh("cat /code/web.py")

    assert "- show (line 2)" in card and "- GET /cart (line 1)" in card


@pytest.mark.parametrize(
    ("defining", "definition", "using", "right", "wrong"),
    [
        ("shop/text.py", "def pformat(): pass", "{}.py", "from shop import pformat", "from pprint import pformat"),
        (
            "shop/text.py",
            "def pformat(): pass",
            "{}.py",
            "import shop\nshop.pformat()",
            "import pprint\npprint.pformat()",
        ),
        (
            "shop.go",
            "package shop\nfunc pformat() {}",
            "{}/a.go",
            'package a\nimport "example.com/shop/v2"\nvar n = shop.pformat()',
            'package a\nimport "time"\nvar n = time.pformat()',
        ),
        ("lex/src/a.rs", "pub fn pformat() {}", "{}.rs", "fn a() { lex::pformat() }", "fn a() { std::pformat() }"),
        (
            "src/text.ts",
            "export const pformat = 1",
            "src/{}.ts",
            "import * as all from '.'\nall.pformat",
            "const a = { pformat: 1 }",
        ),
    ],
)
def test_a_name_from_another_module_is_no_use(project, defining, definition, using, right, wrong):
    (app := project()).write({defining: definition, using.format("right"): right, using.format("wrong"): wrong})

    told = app.sh("cat /symbols/pformat")

    assert "right" in told and "wrong" not in told


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("cart.go", "package a\nfunc (c *Cart[T]) total() {}"),
        ("cart.ts", "class Cart {\n total: Sum = () => 1 }"),
        ("cart.js", "class Cart {\n total = () => 1 }"),
    ],
)
def test_a_method_is_known_by_its_type(project, file, text):
    (app := project()).write({file: text})

    assert f"- {file}:2  function Cart.total" in app.sh("cat /symbols/Cart.total")
