//! Makes expressions from a grammar. Most have the right types, and some do not on purpose.

use fastrand::Rng;

const SEED: u64 = 1;
const CASES: usize = 2000;
const MAX_DEPTH: usize = 3;
/// One part in this many is of any kind, whatever its place asks for.
const MISFIT_ODDS: usize = 25;

/// In a form, `@` and a kind's letter stand for an expression of that kind.
struct Kind {
    letter: char,
    leaves: &'static [&'static str],
    forms: &'static [&'static str],
}

#[rustfmt::skip]
const GRAMMAR: &[Kind] = &[
    Kind {
        letter: 's',
        leaves: &[
            r#""""#, r#""a""#, r#""b""#, r#""a/b""#, r#"" Ab-c ""#, r#""2""#, r#""true""#, r#""é\n東""#,
            "var.name", "var.empty", r#""a/${var.name}""#, r#""${var.empty}b""#,
        ],
        forms: &[
            r#""${@s}-${@n}""#, r#""%{if @b}${@s}%{else} x%{endif}""#, r#""%{for v in @l~} ${v},%{endfor}""#,
            "lower(@s)", "upper(@s)", "title(@s)", "trimspace(@s)", "chomp(@s)", "strrev(@s)",
            "trim(@s, @s)", "trimprefix(@s, @s)", "trimsuffix(@s, @s)", "replace(@s, @s, @s)",
            "substr(@s, @i, @i)", "join(@s, @l)", "indent(2, @s)", "basename(@s)", "dirname(@s)",
            r#"format("%s|%5v|%q", @s, @a, @s)"#, r#"format("%03d %.2f %g", @i, @n, @n)"#,
            "jsonencode(@a)", "yamlencode(@a)", "base64decode(base64encode(@s))", "urlencode(@s)",
            "tostring(@n)", "coalesce(@s, @s)", "element(@l, @i)", "lookup(@m, @s, @s)",
            "(@b ? @s : @s)", "try(@l[@i], @s)", "try(@m[@s], @s)", r#"cidrsubnet("10.0.0.0/16", 3, abs(@i))"#,
        ],
    },
    Kind {
        letter: 'i',
        leaves: &["0", "1", "2", "3", "-1", "var.two"],
        forms: &["length(@l)", "length(@s)", "length(@m)", "(@i + @i)", "(@i % 3)", "floor(@n)", "ceil(@n)", "index(@l, @s)"],
    },
    Kind {
        letter: 'n',
        leaves: &["0", "1", "7", "-2", "0.1", "2.5", "1e3", "12345678901234567890", "var.two"],
        forms: &[
            "@i", "(@n + @n)", "(@n - @n)", "(@n * @n)", "(@n / 3)", "(@i / length([1, 2, 3]))",
            "(@n % 7)", "(@n % 0.3)", "(-(@n))", "abs(@n)", "min(@n, @n)", "max(@n, @n)",
            "sum([@n, @n])", "tonumber(@s)", "(@b ? @n : @n)",
        ],
    },
    Kind {
        letter: 'b',
        leaves: &["true", "false", "var.yes"],
        forms: &[
            "(@s == @s)", "(@a == @a)", "(@l != @l)", "(@a == null)", "(@n < @n)", "(@n >= @n)",
            "(@b && @b)", "(@b || @b)", "(!@b)", "contains(@l, @s)", "startswith(@s, @s)",
            "endswith(@s, @s)", "strcontains(@s, @s)", "alltrue([@b, @b])", "anytrue([@b, @b])", "can(@a)",
        ],
    },
    Kind {
        letter: 'l',
        leaves: &["[]", r#"["a"]"#, r#"["b", "", "a", "b"]"#, "var.names", r#"[var.name, "a"]"#, "[1, 2]"],
        forms: &[
            "[@s, @s]", "[@s, @s, @s]", "tolist(@l)", "toset(@l)", "concat(@l, @l)", "compact(@l)",
            "distinct(@l)", "flatten([@l, [@s, @l]])", "reverse(@l)", "sort(@l)", "slice(@l, 0, @i)",
            "coalescelist(@l, @l)", "keys(@m)", "values(@m)", r#"split("/", @s)"#, "setunion(@l, @l)",
            "setintersection(@l, @l)", "setsubtract(@l, @l)", r#"formatlist("%s-%s", @l, @s)"#,
            "[for v in @l : v if v != @s]", "[for k, v in @m : k]", "@l[*]", "(@b ? @l : @l)",
        ],
    },
    Kind {
        letter: 'm',
        leaves: &["{}", r#"{ a = "x" }"#, r#"{ b = "y", a = var.name }"#, "var.tags"],
        forms: &[
            "{ a = @s, b = @s }", "{ (@s) = @s, c = @s }", "tomap(@m)", "merge(@m, @m)",
            "zipmap([@s, @s], [@s, @s])", "{ for v in @l : v => @s }", "(@b ? @m : @m)",
        ],
    },
    Kind {
        letter: 'a',
        leaves: &["null", "1", r#""a""#, "true", "[]", "{}"],
        forms: &[
            "@s", "@n", "@b", "@l", "@m", "[@a, @a]", "{ a = @a, b = @a }", "tolist([@l, @l])",
            "toset([@m, @m])", "toset([@l, @l])", "tomap({ a = @l, b = @l })", "setproduct(@l, @l)",
            "chunklist(@l, 2)", "one(@l)", "jsondecode(jsonencode(@a))", "merge(@m, { c = @a })",
            "{ for v in @l : length(v) => v... }",
        ],
    },
];

pub(super) fn table() -> String {
    let mut random = Rng::with_seed(SEED);
    let mut table = String::from("# Written by `cargo xtask conformance --record`.\n");
    for kind in GRAMMAR.iter().cycle().take(CASES) {
        let depth = 1 + pick(&mut random, MAX_DEPTH);
        write(kind, depth, &mut random, &mut table);
        table.push_str(" #=\n");
    }
    table
}

fn write(kind: &Kind, depth: usize, random: &mut Rng, out: &mut String) {
    let choices = if depth == 0 { kind.leaves } else { kind.forms };
    let mut characters = choices[pick(random, choices.len())].chars();
    while let Some(character) = characters.next() {
        if character != '@' {
            out.push(character);
            continue;
        }
        let (letter, misfit) = (characters.next(), &GRAMMAR[pick(random, GRAMMAR.len())]);
        let asked = GRAMMAR.iter().find(|kind| Some(kind.letter) == letter);
        let part = asked.filter(|_| pick(random, MISFIT_ODDS) > 0).unwrap_or(misfit);
        write(part, pick(random, depth), random, out);
    }
}

/// The same on every machine, which a random `usize` is not.
fn pick(random: &mut Rng, among: usize) -> usize {
    usize::from(random.u16(..)) % among
}
