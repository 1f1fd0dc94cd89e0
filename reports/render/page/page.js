// Draws the records. Text from a record only ever goes into text nodes and attribute values.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const grouped = (n) => Number(n).toLocaleString("en-US");
const list = (value) => (Array.isArray(value) ? value : []);

const SVG_TAGS = ["svg", "g", "rect", "line", "text", "title"];

// An element. A child that is false, null, undefined or "" is left out, so `test && node` works.
function make(tag, attributes, ...children) {
  const node = SVG_TAGS.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

const facts = (pairs) =>
  make("dl", {}, pairs.filter(([, value]) => value || value === 0)
    .flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));

// Pictures

// A bin holds the inputs that share their top bits: for a float, its sign and the top of its
// exponent. The first `half` bins are positive. This names the value at which a bin starts.
function binName(format, bin, half) {
  if (!format.float) {
    return `0x${(BigInt(bin) * 2n ** BigInt(format.width) / BigInt(2 * half)).toString(16)}`;
  }
  if (!format.signed) {
    return `2^${bin * 2 ** (format.width - format.mantissa) / (2 * half) - format.bias}`;
  }
  const field = (bin % half) * 2 ** (format.width - 1 - format.mantissa) / half;
  return (bin < half ? "" : "−") + (field ? `2^${field - format.bias}` : "0");
}

const label = (x, y, anchor, text) => make("text", { x, y, "text-anchor": anchor }, text);

// The bins of one sign that a picture shows: from `low` up to, but not including, `high`.
const allBins = (half) => ({ low: 0, high: half });

// Those that have any failure, under either sign, with a margin.
function busyBins(format, busy, half) {
  if (!format.float) {
    return allBins(half);
  }
  const sizes = busy.map((bin) => bin % half);
  const [least, most] = [Math.min(...sizes), Math.max(...sizes) + 1];
  const margin = Math.max(1, Math.ceil((most - least) / 10));
  return { low: Math.max(0, least - margin), high: Math.min(half, most + margin) };
}

// Up to about `most` bins at which to put ticks. A bias is one less than a power of two, so for a
// float the ticks are counted from 2^0.
function tickBins(format, { low, high }, half, most) {
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2((high - low) / most)));
  const one = format.float ? Math.floor(format.bias * half / 2 ** (format.width - 1 - format.mantissa)) : 0;
  const bins = Array.from({ length: high - low }, (_, i) => low + i);
  return bins.filter((bin) => (bin - one) % stride === 0);
}

// Where a bit pattern lies among n bins, with a fraction.
function binOf(format, hex, n) {
  const code = /^0x[0-9a-f]+$/i.test(hex) ? BigInt(hex) >> BigInt(format.pad) : 0n;
  return Math.min(Number(code) * n / 2 ** format.width, n - 1e-9);
}

// The stretches of x that the patterns lie in, each with its pattern's number.
function regionsOf(check) {
  const n = check.grid.rows;
  const step = n / 2 ** check.view.x.width;
  return check.view.patterns.flatMap((pattern, i) => list(pattern.ranges).map((range) => ({
    number: i + 1,
    text: pattern.text,
    from: binOf(check.view.x, range.from, n),
    to: binOf(check.view.x, range.to, n) + step,
  })));
}

// A numbered bracket from x1 to x2, for one pattern.
function bracket(region, x1, x2, y) {
  const box = { x: Math.min(x1, x2), y, width: Math.max(Math.abs(x2 - x1), 2), height: 4 };
  return make("g", { class: "region" }, make("title", {}, region.text), make("rect", box),
    label(box.x - 3, y + 6, "end", String(region.number)));
}

const BRACKET = 11; // The height of a row of brackets.
const rowsOf = (regions) => Math.max(0, ...regions.map((region) => region.number));

// A bar for each bin: upward for positive x, and downward for negative. `height` maps a value to
// the range 0 to 1, and `say` puts it in words. `levels` has a [height, label, class] for each rule.
// `redFrom` gives the height above which a bin's bar is red.
function bars(format, values, { height, say, levels, shown, regions = [], redFrom = () => 0 }) {
  const width = Math.min(720, Math.max(300, innerWidth - 60));
  const left = 44;
  const reach = 60; // The length of the longest bar.
  const half = values.length / 2;
  const top = 4 + BRACKET * rowsOf(regions.filter((region) => region.from < half));
  const axis = top + reach;
  const bottom = axis + reach + BRACKET * rowsOf(regions.filter((region) => region.from >= half));
  const step = (width - left - 60) / (shown.high - shown.low);
  const across = (bin) => left + step * (bin - shown.low);
  const right = across(shown.high);
  const parts = [
    make("rect", { class: "ground", x: left, y: top, width: right - left, height: 2 * reach }),
  ];
  for (const bin of tickBins(format, shown, half, width < 500 ? 4 : 8)) {
    parts.push(make("line", { x1: across(bin), x2: across(bin), y1: top, y2: bottom + 5 }),
      label(across(bin), bottom + 17, "middle", binName(format, bin, half)));
  }
  const gap = step > 5 ? 1 : 0;
  values.forEach((value, bin) => {
    if (value > 0) {
      const size = Math.max(2, reach * height(value));
      const calm = Math.min(size, reach * redFrom(bin));
      for (const [name, from, to] of [["calm", 0, calm], ["bar", calm, size]]) {
        const corner = { x: across(bin % half), y: bin < half ? axis - to : axis + from };
        const box = { ...corner, width: Math.max(step - gap, 1), height: to - from };
        const title = make("title", {}, `from ${binName(format, bin, half)}: ${say(value)}`);
        parts.push(to > from && make("rect", { class: name, ...box }, title));
      }
    }
  });
  for (const region of regions) {
    const start = region.from < half ? 0 : half;
    const y = start ? axis + reach + BRACKET * region.number - 5 : top - BRACKET * region.number + 1;
    parts.push(bracket(region, across(region.from - start), across(region.to - start), y));
  }
  for (const [share, text, name = ""] of levels) {
    for (const y of [axis - reach * share, axis + reach * share]) {
      parts.push(make("line", { class: name, x1: left, x2: right + 4, y1: y, y2: y }),
        label(right + 7, y + 4, "start", text));
    }
  }
  const { signed } = format;
  parts.push(make("line", { x1: left, x2: right, y1: axis, y2: axis }),
    label(left - 6, axis - reach / 2 + 4, "end", signed ? "x > 0" : "low"),
    label(left - 6, axis + reach / 2 + 4, "end", signed ? "x < 0" : "high"));
  return make("svg", { viewBox: `0 -2 ${width} ${bottom + 24}`, role: "img" }, parts);
}

// An axis of n bins, zoomed to the busy ones. Floats run from -max through zero to +max. `place`
// maps a bin, which may have a fraction, to the range 0 to 1.
function axisOf(format, n, busy) {
  const half = n / 2;
  const unzoomed = (bin, negative = bin >= half) =>
    (!format.float || !format.signed ? bin : negative ? n - bin : half + bin);
  const ends = busy.flatMap((bin) => [unzoomed(bin), unzoomed(bin + 1, bin >= half)]);
  const low = Math.max(0, Math.min(...ends) - 1);
  const high = Math.min(n, Math.max(...ends) + 1);
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2((high - low) / 5)));
  const name = (at) => {
    if (!format.float || !format.signed) {
      return at < n ? binName(format, at, half) : "";
    }
    if (at === 0 || at === n) {
      return at ? "+max" : "−max";
    }
    return binName(format, at < half ? n - at : at - half, half);
  };
  const ticks = Array.from({ length: high - low + 1 }, (_, i) => low + i)
    .filter((at) => at % stride === 0).map((at) => [(at - low) / (high - low), name(at)]);
  const place = (bin, negative) => (unzoomed(bin, negative) - low) / (high - low);
  const start = (bin) => Math.min(place(bin), place(bin + 1, bin >= half));
  return { place, start, ticks, cell: 1 / (high - low) };
}

// A cell for each pair of bins, with x across and y up, each in numerical order.
function cells(view, grid, shade, regions) {
  const left = 62;
  const size = 320;
  const top = 8 + BRACKET * rowsOf(regions);
  const busy = grid.mismatches.flatMap((count, i) =>
    (count > 0 ? [{ count, x: Math.floor(i / grid.columns), y: i % grid.columns }] : []));
  const across = axisOf(view.x, grid.rows, busy.map((cell) => cell.x));
  const up = axisOf(view.y, grid.columns, busy.map((cell) => cell.y));
  const box = { width: size * across.cell, height: size * up.cell };
  const parts = [make("rect", { class: "ground", x: left, y: top, width: size, height: size })];
  for (const { count, x, y } of busy) {
    const text = `x from ${binName(view.x, x, grid.rows / 2)}, ` +
      `y from ${binName(view.y, y, grid.columns / 2)}`;
    parts.push(make("rect", {
      class: "bar", ...box, "fill-opacity": 0.2 + 0.8 * shade(count) ** 2,
      x: left + size * across.start(x), y: top + size - box.height - size * up.start(y),
    }, make("title", {}, `${text}: ${grouped(count)} wrong`)));
  }
  for (const region of regions) {
    const negative = region.from >= grid.rows / 2;
    const [x1, x2] = [region.from, region.to].map((bin) => left + size * across.place(bin, negative));
    parts.push(bracket(region, x1, x2, top - BRACKET * region.number + 1));
  }
  for (const [at, name] of across.ticks) {
    const x = left + size * at;
    parts.push(make("line", { x1: x, x2: x, y1: top, y2: top + size + 5 }),
      label(x, top + size + 17, "middle", name));
  }
  for (const [at, name] of up.ticks) {
    const y = top + size - size * at;
    parts.push(make("line", { x1: left - 5, x2: left + size, y1: y, y2: y }),
      label(left - 8, y + 4, "end", name));
  }
  parts.push(label(left + size / 2, top + size + 32, "middle", "x"),
    label(6, top + size / 2 + 4, "start", "y"));
  const viewBox = `0 0 ${left + size + 20} ${top + size + 36}`;
  return make("svg", { class: "grid", viewBox, role: "img" }, parts);
}

const figure = (title, picture, caption) =>
  [make("h3", {}, title), make("figure", {}, picture, make("figcaption", {}, caption))];

function failureMap(check) {
  const counts = list(check.grid?.mismatches);
  if (!counts.length) {
    return [];
  }
  const most = Math.max(...counts);
  const scale = (count) => Math.log1p(count) / Math.log1p(most);
  const hasY = check.grid.columns > 1;
  const say = (count) => `${grouped(count)} wrong`;
  const levels = [[1, most.toLocaleString("en-US", { notation: "compact" })]];
  const regions = regionsOf(check);
  const busy = counts.flatMap((count, bin) => (count > 0 ? [bin] : []));
  const shown = busyBins(check.view.x, busy, counts.length / 2);
  const picture = hasY
    ? cells(check.view, check.grid, scale, regions)
    : bars(check.view.x, counts, { height: scale, say, levels, shown, regions });
  return figure("Where the failures lie", picture,
    `Wrong results by the sign and ${check.view.x.float ? "exponent" : "top bits"} of ` +
    `${hasY ? "x and y" : "x"}, on a log scale. The most in one place is ${grouped(most)}.` +
    `${regions.length ? " A numbered line marks the x of each pattern." : ""}`);
}

function errorPlot(check) {
  const errors = list(check.accuracy?.by_exponent);
  const most = Math.max(0, ...errors);
  if (!most) {
    return [];
  }
  const bound = check.bounds?.max_ulp;
  const top = Math.max(most, bound ?? 0);
  const logarithmic = top > 16;
  const height = (error) => (logarithmic ? Math.log1p(error) / Math.log1p(top) : error / top);
  const limit = bound ?? 0.5;
  const brief = (error) => `${+error.toPrecision(3)}`;
  const levels = [[height(Math.min(limit, top)), brief(Math.min(limit, top)), bound ? "bound" : ""]];
  // The largest error gets a rule too, unless that would crowd the first.
  if (Math.abs(height(most) - levels[0][0]) > 0.2) {
    levels.push([height(most), brief(most)]);
  }
  // Another kind of bound may pass a large error in ulps, so only a bin with a failure is red.
  const { columns = 1, mismatches = [] } = check.grid ?? {};
  const fails = (bin) => mismatches.slice(bin * columns, (bin + 1) * columns).some((n) => n > 0);
  const redFrom = (bin) => (fails(bin) ? height(limit) : Infinity);
  const say = (error) => `${error} ulp`;
  const shown = allBins(errors.length / 2);
  return figure("Error by exponent", bars(check.view.x, errors, { height, say, levels, shown, redFrom }),
    "The largest error in ulps, against the exact value, by the sign and exponent of x" +
    `${logarithmic ? ", on a log scale" : ""}.${bound ? " The dashed line is the bound." : ""}` +
    " A bar is red only where a result fails.");
}

// Checks

function copier(command, text) {
  const button = make("button", { type: "button", title: command }, text);
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = text), 1500);
    } catch {
      prompt("Copy this command:", command); // The page is not allowed the clipboard.
    }
  };
  return button;
}

// The sign, exponent and mantissa, with the bits that differ from `other` marked.
function bitRow(format, hex, other) {
  const [x, y] = [hex, other].map((text) => (/^0x[0-9a-f]+$/i.test(text) ? BigInt(text) : 0n));
  const digits = [];
  for (let i = format.width - 1; i >= 0; i--) {
    const bit = 1n << BigInt(i + format.pad);
    const digit = x & bit ? "1" : "0";
    const differs = (x ^ y) & bit;
    digits.push(differs ? make("mark", {}, digit) : digit);
    const isSign = format.signed && i === format.width - 1;
    const endsField = format.float ? isSign || i === format.mantissa : i % 8 === 0;
    if (endsField) {
      digits.push(" ");
    }
  }
  return make("code", { class: "faint" }, digits);
}

function exampleTable(check) {
  const result = (text, own, other) =>
    make("td", {}, make("code", {}, text), bitRow(check.view.result, own, other));
  const rows = list(check.examples).map((example, i) => {
    const words = check.view.examples[i];
    const named = ([name, text]) =>
      make("code", {}, words.input.length > 1 ? `${name} ${text}` : text);
    return make("tr", {},
      make("td", { class: "faint" }, example.kind === "value" ? example.class : example.kind),
      make("td", {}, words.input.map(named)),
      example.got ? result(words.got, example.got, example.want) : make("td", {}, "nothing"),
      result(words.want, example.want, example.got ?? example.want),
      make("td", {}, copier(example.replay, "Copy replay")));
  });
  if (!rows.length) {
    return [];
  }
  const columns = ["Class", "Input", "Got", "Want", ""];
  const head = make("thead", {}, make("tr", {}, columns.map((name) => make("th", {}, name))));
  const table = make("table", { class: "examples" }, head, make("tbody", {}, rows));
  return [make("h3", {}, "Examples"), make("div", { class: "scroll" }, table)];
}

// Its status, or "known".
const standing = (check) => (check.known && check.status === "fail" ? "known" : check.status);

function mark(check, tag, attributes) {
  const passed = check.status === "pass";
  const relaxed = passed && check.view.relaxed;
  const signs = { pass: relaxed ? "≈" : "✓", known: "!", fail: "✗", skipped: "–" };
  const names = ["mark", standing(check), passed && !check.exhaustive && "partial", relaxed && "relaxed"];
  const own = {
    class: names.filter(Boolean).join(" "),
    "aria-label": relaxed ? "pass under another contract" : standing(check),
  };
  return make(tag, { ...own, ...attributes }, signs[standing(check)] ?? "?");
}

const code = (text) => text && make("code", {}, text);
const capital = (text) => text.replace(/^./, (letter) => letter.toUpperCase());

// Turns a row of the terminal's report into a pair for `facts`.
function detail([name, text]) {
  if (name === "replay") {
    return [capital(name), make("div", { class: "command" }, code(text), copier(text, "Copy"))];
  }
  return [capital(name), name ? text : code(text)];
}

// False for the rows that the page shows in another form. A row with no name continues the one
// before it, and is kept only if it is an example.
function isDetail([name, text]) {
  return name ? !["pattern", "ranges", "your note"].includes(name) : text.includes(" got ");
}

function coverageOf(check) {
  if (check.exhaustive) {
    return "exhaustive: every bit pattern";
  }
  return check.coverage && `${check.coverage}, which is not every input`;
}

// A row is the statement, and then its count and its bits in brackets.
function patternList(rows) {
  const items = rows.filter(([name]) => name === "pattern").map(([, text]) => {
    const cut = text.lastIndexOf("   [");
    return make("li", {}, make("span", { class: "cause" }, text.slice(0, cut)), " ",
      make("span", { class: "faint" }, text.slice(cut + 4, -1)));
  });
  return items.length > 0 && make("ol", { class: "patterns" }, items);
}

function checkNode(check) {
  const contract = list(check.contract).join(" ");
  const rows = check.view.rows;
  const cause = rows.find(([name]) => name === "cause");
  const contractNote = contract && make("span", { class: "faint" }, ` · ${contract}`);
  const node = make("details", { id: check.anchor, class: standing(check) },
    make("summary", {}, mark(check, "i", {}), code(check.id),
      make("span", {}, check.view.verdict, contractNote,
        check.note && make("span", { class: "note" }, check.note))),
    make("div", { class: "body" },
      cause && make("p", { class: "cause" }, cause[1]),
      patternList(rows),
      facts([
        ["Subject", code(check.subject)],
        ["Contract", code(contract) || "the default"],
        ["Coverage", coverageOf(check)],
        ["Reason", check.reason && make("pre", {}, check.reason)],
        ["Oracle", check.against ? "the user's reference, not MPFR" : check.oracle],
        ["Device", check.device],
        ["Host", check.host_env],
        ["Built with", code(check.build)],
        ["Its compiler", check.compiler],
        ["Run", environments.length > 1 && String(check.run + 1)],
        ...rows.filter((row) => row !== cause && isDetail(row)).map(detail),
      ]),
      errorPlot(check), failureMap(check), exampleTable(check)));
  node.open = (check.attention && !check.known) || checks.length === 1;
  return node;
}

// The page

// Runs that differ only in their times are shown as one.
const environments = [];
const checks = data.records.flatMap((record) => {
  const key = JSON.stringify({ ...record.environment, time: null });
  if (!environments.some((each) => each.key === key)) {
    environments.push({ ...record.environment, key });
  }
  const run = environments.findIndex((each) => each.key === key);
  return record.checks.map((check) => ({ ...check, run }));
});
checks.forEach((check, i) => {
  check.anchor = `check-${i}`;
  check.variant = check.id.slice(check.id.indexOf("/") + 1);
  check.attention = !["pass", "skipped"].includes(check.status);
  check.node = checkNode(check);
});

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) {
      groups.set(key, []);
    }
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

const variantsOf = (some) => [...new Set(some.map((check) => check.variant))];

function matrix(operations) {
  const variants = variantsOf(operations.flat());
  const link = (check) =>
    mark(check, "a", { href: `#${check.anchor}`, title: `${[check.id, ...list(check.contract)].join(" ")}: ${check.view.verdict}` });
  const cell = (some, variant) =>
    make("td", {}, some.filter((check) => check.variant === variant).map(link));
  const row = (some) => make("tr", {}, make("th", { scope: "row" }, some[0].operation),
    variants.map((variant) => cell(some, variant)));
  const head = variants.map((name) => make("th", { scope: "col" }, make("span", {}, name)));
  const wide = variants.join("  ").length > Math.min(70, innerWidth / 16);
  const table = make("table", { class: wide ? "matrix wide" : "matrix" },
    make("thead", {}, make("tr", {}, make("td", {}), head)),
    make("tbody", {}, operations.map(row)));
  return make("div", { class: "scroll" }, table);
}

// A few checks share one matrix. Otherwise the operations that have the same variants are grouped,
// and each group is cut into matrices of up to ten rows, which can sit side by side.
function matrices(shown) {
  const operations = groupBy(shown, (check) => check.operation);
  if (operations.length <= 40 && variantsOf(shown).length <= 16) {
    return operations.length ? [matrix(operations)] : [];
  }
  return groupBy(operations, (some) => JSON.stringify(variantsOf(some))).flatMap((group) => {
    const pieces = Math.ceil(group.length / 10);
    const length = Math.ceil(group.length / pieces);
    return groupBy(group, (some) => Math.floor(group.indexOf(some) / length)).map(matrix);
  });
}

function filter() {
  const text = byId("search").value.trim().toLowerCase();
  checks.forEach((check) => {
    const matches = `${check.id} ${check.subject}`.toLowerCase().includes(text);
    const wanted = check.attention || !byId("failures").checked;
    check.node.hidden = !(matches && wanted);
  });
  const shown = checks.filter((check) => !check.node.hidden);
  byId("matrices").replaceChildren(...matrices(shown));
  byId("nothing").hidden = shown.length > 0;
}

function openTarget() {
  checks.find((check) => `#${check.anchor}` === location.hash)?.node.setAttribute("open", "");
}

function describeCpu(e) {
  const ranks = e.ranks ? `${e.ranks} ranks of ` : "";
  return `${e.cpu}, ${ranks}${e.threads} thread${e.threads > 1 ? "s" : ""}`;
}

function describeSubjects(e, some) {
  const compilers = new Set(some.map((check) => check.compiler).filter(Boolean));
  return [e.subject_commit && `commit ${e.subject_commit}`, ...compilers].filter(Boolean).join("; ");
}

const ran = checks.filter((check) => ["pass", "fail"].includes(check.status));
byId("verdict").className = data.status;
byId("verdict").textContent = { pass: "PASS", fail: "FAIL", error: "NO ANSWER" }[data.status];
byId("title").textContent = data.title;
byId("totals").textContent = data.totals;
byId("scope").textContent =
  `${grouped(ran.reduce((sum, check) => sum + check.inputs, 0))} inputs were run. ` +
  `Exhaustive: ${ran.filter((check) => check.exhaustive).length} of the ${ran.length} ` +
  "with a verdict.";
byId("environments").append(...environments.map((e, i) => facts([
  ["Run", environments.length > 1 && String(i + 1)],
  ["CPU", describeCpu(e)],
  ["GPU", e.gpu ?? "none"],
  ["Checked code", describeSubjects(e, checks.filter((check) => check.run === i))],
  ["Checker", `everyfloat ${e.everyfloat}, commit ${e.commit}, built by ${e.compiler} (${e.flags}), ` +
    `with MPFR ${e.mpfr} and seed ${e.seed}`],
  ["Started", e.time],
])));
const urgent = checks.filter((check) => check.attention).sort((a, b) => !!a.known - !!b.known);
const others = checks.filter((check) => !check.attention);
[...urgent, ...others].forEach((check) => byId("checks").append(check.node));
byId("filter").oninput = filter;
byId("filter").onsubmit = (event) => event.preventDefault();
addEventListener("hashchange", openTarget);
filter();
document.querySelector("main").hidden = false;
openTarget();
