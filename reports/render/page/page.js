// Draws the records. Text from a record only ever goes into text nodes and attribute values.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const grouped = (n) => Number(n).toLocaleString("en-US");
const list = (value) => (Array.isArray(value) ? value : []);

const SVG_TAGS = ["svg", "rect", "line", "text", "title"];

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
  const field = (bin % half) * 2 ** (format.width - 1 - format.mantissa) / half;
  return (bin < half ? "" : "−") + (field ? `2^${field - format.bias}` : "0");
}

const label = (x, y, anchor, text) => make("text", { x, y, "text-anchor": anchor }, text);

// A bar for each bin: upward for positive x, and downward for negative. `height` maps a value to
// the range 0 to 1, and `say` puts it in words. `levels` has a [height, label] for each rule.
function bars(format, values, height, say, levels) {
  const width = Math.min(720, Math.max(300, innerWidth - 60));
  const left = 44;
  const reach = 60; // The length of the longest bar.
  const axis = 4 + reach;
  const half = values.length / 2;
  const step = (width - left - 60) / half;
  const right = left + step * half;
  const parts = [
    make("rect", { class: "ground", x: left, y: 4, width: step * half, height: 2 * reach }),
  ];
  const ticks = Math.min(half, width < 500 ? 4 : 8);
  for (let i = 0; i < ticks; i++) {
    // A bias is one less than a power of two, so moving back one bin puts a tick at 2^0.
    const movesBack = i > 0 && half > 16 && format.float;
    const bin = half * i / ticks - (movesBack ? 1 : 0);
    const x = left + step * bin;
    parts.push(make("line", { x1: x, x2: x, y1: 4, y2: 2 * reach + 9 }),
      label(x, 2 * reach + 21, "middle", binName(format, bin, half)));
  }
  const gap = step > 5 ? 1 : 0;
  values.forEach((value, bin) => {
    if (value > 0) {
      const size = Math.max(2, reach * height(value));
      const corner = { x: left + step * (bin % half), y: bin < half ? axis - size : axis };
      const box = { ...corner, width: Math.max(step - gap, 1), height: size };
      const title = make("title", {}, `from ${binName(format, bin, half)}: ${say(value)}`);
      parts.push(make("rect", { class: "bar", ...box }, title));
    }
  });
  for (const [share, text] of levels) {
    for (const y of [axis - reach * share, axis + reach * share]) {
      parts.push(make("line", { x1: left, x2: right + 4, y1: y, y2: y }),
        label(right + 7, y + 4, "start", text));
    }
  }
  const signed = format.name[0] !== "u";
  parts.push(make("line", { x1: left, x2: right, y1: axis, y2: axis }),
    label(left - 6, reach / 2 + 8, "end", signed ? "x > 0" : "low"),
    label(left - 6, 1.5 * reach + 8, "end", signed ? "x < 0" : "high"));
  return make("svg", { viewBox: `0 -2 ${width} ${2 * reach + 28}`, role: "img" }, parts);
}

// Where one of n bins lies along an axis, from 0 to 1. Floats run from -max through zero to +max.
function binPlace(format, bin, n) {
  if (!format.float) {
    return bin / n;
  }
  const positive = bin < n / 2;
  return (positive ? n / 2 + bin : n - 1 - bin) / n;
}

// The label for a tick at 0, 0.25, 0.5, 0.75 or 1 along such an axis.
function tickName(format, at, n) {
  if (!format.float) {
    return at < 1 ? binName(format, at * n, n / 2) : "";
  }
  if (at === 0) {
    return "−max";
  }
  if (at === 1) {
    return "+max";
  }
  const bin = at < 0.5 ? (1 - at) * n : (at - 0.5) * n;
  return binName(format, bin, n / 2);
}

// A cell for each pair of bins, with x across and y up, each in numerical order.
function cells(view, grid, shade) {
  const left = 62;
  const size = 320;
  const box = { width: size / grid.rows, height: size / grid.columns };
  const parts = [make("rect", { class: "ground", x: left, y: 8, width: size, height: size })];
  grid.mismatches.forEach((count, i) => {
    if (count > 0) {
      const x = Math.floor(i / grid.columns);
      const y = i % grid.columns;
      const text = `x from ${binName(view.x, x, grid.rows / 2)}, ` +
        `y from ${binName(view.y, y, grid.columns / 2)}`;
      parts.push(make("rect", {
        class: "bar", ...box, "fill-opacity": 0.2 + 0.8 * shade(count) ** 2,
        x: left + size * binPlace(view.x, x, grid.rows),
        y: 8 + size - box.height - size * binPlace(view.y, y, grid.columns),
      }, make("title", {}, `${text}: ${grouped(count)} wrong`)));
    }
  });
  for (const at of [0, 0.25, 0.5, 0.75, 1]) {
    const x = left + size * at;
    const y = 8 + size - size * at;
    parts.push(make("line", { x1: x, x2: x, y1: 8, y2: size + 13 }),
      make("line", { x1: left - 5, x2: left + size, y1: y, y2: y }),
      label(x, size + 25, "middle", tickName(view.x, at, grid.rows)),
      label(left - 8, y + 4, "end", tickName(view.y, at, grid.columns)));
  }
  parts.push(label(left + size / 2, size + 40, "middle", "x"),
    label(6, size / 2 + 12, "start", "y"));
  const viewBox = `0 0 ${left + size + 20} ${size + 44}`;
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
  const picture = hasY
    ? cells(check.view, check.grid, scale)
    : bars(check.view.x, counts, scale, say, levels);
  return figure("Where the failures lie", picture,
    `Wrong results by the sign and ${check.view.x.float ? "exponent" : "top bits"} of ` +
    `${hasY ? "x and y" : "x"}, on a log scale. The most in one place is ${grouped(most)}.`);
}

function errorPlot(check) {
  const errors = list(check.accuracy?.by_exponent);
  const most = Math.max(0, ...errors);
  if (!most) {
    return [];
  }
  const logarithmic = most > 16;
  const height = (error) => (logarithmic ? Math.log1p(error) / Math.log1p(most) : error / most);
  // Half an ulp gets a rule too, unless that would crowd the one for the largest error.
  const marked = (logarithmic ? [most] : [0.5, most])
    .filter((error) => error === most || error < 0.8 * most);
  const levels = marked.map((error) => [height(error), `${+error.toPrecision(3)}`]);
  const picture = bars(check.view.x, errors, height, (error) => `${error} ulp`, levels);
  return figure("Error by exponent", picture,
    "The largest error in ulps, against the exact value, by the sign and exponent of x" +
    `${logarithmic ? ", on a log scale" : ""}.`);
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
    const endsField = format.float ? i === format.width - 1 || i === format.mantissa : i % 8 === 0;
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

function mark(check, tag, attributes) {
  const partial = check.status === "pass" && !check.exhaustive ? " partial" : "";
  const sign = { pass: "✓", fail: "✗", skipped: "–" }[check.status] ?? "?";
  const own = { class: `mark ${check.status}${partial}`, "aria-label": check.status };
  return make(tag, { ...own, ...attributes }, sign);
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
  return name ? !["first", "ranges"].includes(name) : text.includes(" got ");
}

function coverageOf(check) {
  if (check.exhaustive) {
    return "exhaustive: every bit pattern";
  }
  return check.coverage && `${check.coverage}, which is not every input`;
}

function checkNode(check) {
  const contract = list(check.contract).join(" ");
  const rows = check.view.rows;
  const cause = rows.find(([name]) => name === "cause");
  const contractNote = contract && make("span", { class: "faint" }, ` · ${contract}`);
  const node = make("details", { id: check.anchor, class: check.status },
    make("summary", {}, mark(check, "i", {}), code(check.id),
      make("span", {}, check.view.verdict, contractNote)),
    make("div", { class: "body" },
      cause && make("p", { class: "cause" }, cause[1]),
      facts([
        ["Subject", code(check.subject)],
        ["Contract", code(contract) || "the default"],
        ["Coverage", coverageOf(check)],
        ["Reason", check.reason && make("pre", {}, check.reason)],
        ["Oracle", check.oracle],
        ["Device", check.device],
        ["Host", check.host_env],
        ["Built with", code(check.build)],
        ["Run", environments.length > 1 && String(check.run + 1)],
        ...rows.filter((row) => row !== cause && isDetail(row)).map(detail),
      ]),
      errorPlot(check), failureMap(check), exampleTable(check)));
  node.open = check.attention || checks.length === 1;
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
    mark(check, "a", { href: `#${check.anchor}`, title: `${check.id}: ${check.view.verdict}` });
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

const ran = checks.filter((check) => ["pass", "fail"].includes(check.status));
byId("verdict").className = data.status;
byId("verdict").textContent = { pass: "PASS", fail: "FAIL", error: "NO ANSWER" }[data.status];
byId("totals").textContent = data.totals;
byId("scope").textContent =
  `${grouped(ran.reduce((sum, check) => sum + check.inputs, 0))} inputs were run. ` +
  `Exhaustive: ${ran.filter((check) => check.exhaustive).length} of the ${ran.length} ` +
  "with a verdict.";
byId("environments").append(...environments.map((e, i) => facts([
  ["Run", environments.length > 1 && String(i + 1)],
  ["CPU", describeCpu(e)],
  ["GPU", e.gpu ?? "none"],
  ["Compiler", `${e.compiler}, ${e.flags}`],
  ["everyfloat", `${e.everyfloat}, commit ${e.commit}, with MPFR ${e.mpfr} and seed ${e.seed}`],
  ["Started", e.time],
])));
const urgent = checks.filter((check) => check.attention);
const others = checks.filter((check) => !check.attention);
[...urgent, ...others].forEach((check) => byId("checks").append(check.node));
byId("filter").oninput = filter;
byId("filter").onsubmit = (event) => event.preventDefault();
addEventListener("hashchange", openTarget);
filter();
document.querySelector("main").hidden = false;
openTarget();
