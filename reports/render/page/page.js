// Draws the records. Text from a record only ever goes into text nodes and attribute values.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const grouped = (n) => Number(n).toLocaleString("en-US");
const list = (value) => (Array.isArray(value) ? value : []);

const SVG_TAGS = ["svg", "rect", "line", "text", "title"];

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

// A bin is a sign and the top bits of the exponent; `half` bins have each sign.
function binName(format, bin, half) {
  if (!format.float) {
    return `0x${(BigInt(bin) * 2n ** BigInt(format.width) / BigInt(2 * half)).toString(16)}`;
  }
  const field = (bin % half) * 2 ** (format.width - 1 - format.mantissa) / half;
  return (bin < half ? "" : "−") + (field ? `2^${field - format.bias}` : "0");
}

const label = (x, y, anchor, text) => make("text", { x, y, "text-anchor": anchor }, text);

// A bar for each bin: upward for positive x, and downward for negative.
function bars(format, values, height, say, levels) {
  const width = Math.min(720, Math.max(300, innerWidth - 60));
  const [left, reach, half] = [44, 60, values.length / 2];
  const step = (width - left - 60) / half;
  const parts = [make("rect", { class: "ground", x: left, y: 4, width: step * half, height: 2 * reach })];
  for (let i = 0, ticks = Math.min(half, width < 500 ? 4 : 8); i < ticks; i++) {
    const bin = half * i / ticks - (i > 0 && half > 16 && format.float); // So that one is 2^0.
    const x = left + step * bin;
    parts.push(make("line", { x1: x, x2: x, y1: 4, y2: 2 * reach + 9 }),
      label(x, 2 * reach + 21, "middle", binName(format, bin, half)));
  }
  values.forEach((value, bin) => {
    const size = value > 0 ? Math.max(2, reach * height(value)) : 0;
    const box = { x: left + step * (bin % half), y: 4 + reach - (bin < half ? size : 0) };
    parts.push(size && make("rect", { class: "bar", ...box, width: Math.max(step - (step > 5), 1), height: size },
      make("title", {}, `from ${binName(format, bin, half)}: ${say(value)}`)));
  });
  const right = left + step * half;
  levels.flatMap(([share, text]) => [[-share, text], [share, text]]).forEach(([share, text]) => {
    const y = 4 + reach + reach * share;
    parts.push(make("line", { x1: left, x2: right + 4, y1: y, y2: y }), label(right + 7, y + 4, "start", text));
  });
  const signed = format.name[0] !== "u";
  parts.push(make("line", { x1: left, x2: right, y1: 4 + reach, y2: 4 + reach }),
    label(left - 6, reach / 2 + 8, "end", signed ? "x > 0" : "low"),
    label(left - 6, 1.5 * reach + 8, "end", signed ? "x < 0" : "high"));
  return make("svg", { viewBox: `0 -2 ${width} ${2 * reach + 28}`, role: "img" }, parts.filter(Boolean));
}

// A cell for each pair of bins, with x across and y up, each in numerical order.
function cells(view, grid, shade) {
  const [left, size] = [62, 320];
  const place = (format, bin, n) => (!format.float ? bin : bin < n / 2 ? n / 2 + bin : n - 1 - bin) / n;
  const parts = [make("rect", { class: "ground", x: left, y: 8, width: size, height: size })];
  grid.mismatches.forEach((count, i) => {
    const [x, y] = [Math.floor(i / grid.columns), i % grid.columns];
    const box = { width: size / grid.rows, height: size / grid.columns };
    const text = `x from ${binName(view.x, x, grid.rows / 2)}, y from ${binName(view.y, y, grid.columns / 2)}`;
    parts.push(count > 0 && make("rect", {
      class: "bar", ...box, "fill-opacity": 0.2 + 0.8 * shade(count) ** 2,
      x: left + size * place(view.x, x, grid.rows),
      y: 8 + size - box.height - size * place(view.y, y, grid.columns),
    }, make("title", {}, `${text}: ${grouped(count)} wrong`)));
  });
  [0, 0.25, 0.5, 0.75, 1].forEach((at) => {
    const name = (format, n) => !format.float ? (at < 1 ? binName(format, at * n, n / 2) : "")
      : at % 1 ? binName(format, at < 0.5 ? 0.75 * n : (at - 0.5) * n, n / 2) : at ? "+max" : "−max";
    const [x, y] = [left + size * at, 8 + size - size * at];
    parts.push(make("line", { x1: x, x2: x, y1: 8, y2: size + 13 }),
      make("line", { x1: left - 5, x2: left + size, y1: y, y2: y }),
      label(x, size + 25, "middle", name(view.x, grid.rows)),
      label(left - 8, y + 4, "end", name(view.y, grid.columns)));
  });
  parts.push(label(left + size / 2, size + 40, "middle", "x"), label(6, size / 2 + 12, "start", "y"));
  return make("svg", { class: "grid", viewBox: `0 0 ${left + size + 20} ${size + 44}`, role: "img" },
    parts.filter(Boolean));
}

const figure = (title, picture, caption) =>
  [make("h3", {}, title), make("figure", {}, picture, make("figcaption", {}, caption))];

function whereabouts(check) {
  const counts = list(check.grid?.mismatches);
  if (!counts.length) {
    return [];
  }
  const most = Math.max(...counts);
  const scale = (count) => Math.log1p(count) / Math.log1p(most);
  const twoWays = check.grid.columns > 1;
  return figure("Where the failures lie",
    twoWays ? cells(check.view, check.grid, scale)
      : bars(check.view.x, counts, scale, (count) => `${grouped(count)} wrong`,
        [[1, most.toLocaleString("en-US", { notation: "compact" })]]),

    `Wrong results by the sign and ${check.view.x.float ? "exponent" : "top bits"} of ` +
    `${twoWays ? "x and y" : "x"}, on a log scale. The most in one place is ${grouped(most)}.`);
}

function errorPlot(check) {
  const errors = list(check.accuracy?.by_exponent);
  const most = Math.max(0, ...errors);
  const logarithmic = most > 16;
  const height = (error) => (logarithmic ? Math.log1p(error) / Math.log1p(most) : error / most);
  const levels = (logarithmic ? [most] : [0.5, most]).filter((error) => error === most || error < 0.8 * most)
    .map((error) => [height(error), `${+error.toPrecision(3)}`]);
  return most ? figure("Error by exponent", bars(check.view.x, errors, height, (error) => `${error} ulp`, levels),
    "The largest error in ulps, against the exact value, by the sign and exponent of x" +
    `${logarithmic ? ", on a log scale" : ""}.`) : [];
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
    const ends = format.float ? i === format.width - 1 || i === format.mantissa : i % 8 === 0;
    digits.push((x ^ y) & bit ? make("mark", {}, x & bit ? "1" : "0") : x & bit ? "1" : "0", ends && " ");
  }
  return make("code", { class: "faint" }, digits);
}

function exampleTable(check) {
  const result = (text, own, other) =>
    make("td", {}, make("code", {}, text), bitRow(check.view.result, own, other));
  const rows = list(check.examples).map((example, i) => {
    const words = check.view.examples[i];
    const named = ([name, text]) => make("code", {}, words.input.length > 1 ? `${name} ${text}` : text);
    return make("tr", {},
      make("td", { class: "faint" }, example.kind === "value" ? example.class : example.kind),
      make("td", {}, words.input.map(named)),
      example.got ? result(words.got, example.got, example.want) : make("td", {}, "nothing"),
      result(words.want, example.want, example.got ?? example.want),
      make("td", {}, copier(example.replay, "Copy replay")));
  });
  const head = make("tr", {}, ["Class", "Input", "Got", "Want", ""].map((name) => make("th", {}, name)));
  return rows.length ? [make("h3", {}, "Examples"), make("div", { class: "scroll" },
    make("table", { class: "examples" }, make("thead", {}, head), make("tbody", {}, rows)))] : [];
}

function mark(check, tag, attributes) {
  const partial = check.status === "pass" && !check.exhaustive ? " partial" : "";
  const sign = { pass: "✓", fail: "✗", skipped: "–" }[check.status] ?? "?";
  return make(tag, { class: `mark ${check.status}${partial}`, "aria-label": check.status, ...attributes }, sign);
}

const code = (text) => text && make("code", {}, text);
const capital = (text) => text.replace(/^./, (letter) => letter.toUpperCase());

function detail([name, text]) {
  const command = make("div", { class: "command" }, code(text), copier(text, "Copy"));
  return [capital(name), name === "replay" ? command : name ? text : code(text)];
}

function checkNode(check) {
  const contract = list(check.contract).join(" ");
  const rows = check.view.rows;
  const cause = rows.find(([name]) => name === "cause");
  const coverage = check.exhaustive ? "exhaustive: every bit pattern"
    : check.coverage && `${check.coverage}, which is not every input`;
  const node = make("details", { id: check.anchor, class: check.status },
    make("summary", {}, mark(check, "i", {}), code(check.id),
      make("span", {}, check.view.verdict, contract && make("span", { class: "faint" }, ` · ${contract}`))),
    make("div", { class: "body" },
      cause && make("p", { class: "cause" }, cause[1]),
      facts([
        ["Subject", code(check.subject)],
        ["Contract", code(contract) || "the default"],
        ["Coverage", coverage],
        ["Reason", check.reason && make("pre", {}, check.reason)],
        ["Oracle", check.oracle],
        ["Device", check.device],
        ["Host", check.host_env],
        ["Built with", code(check.build)],
        ["Run", environments.length > 1 && String(check.run + 1)],
        ...rows.filter((row) => row !== cause && !["first", "ranges"].includes(row[0]) &&
          (row[0] || row[1].includes(" got "))).map(detail),
      ]),
      errorPlot(check), whereabouts(check), exampleTable(check)));
  node.open = check.attention || checks.length === 1;
  return node;
}

// The page

// Runs that differ only in their times are shown as one.
const environments = [];
const checks = data.records.flatMap((record) => {
  const key = JSON.stringify({ ...record.environment, time: null });
  const known = environments.findIndex((each) => each.key === key);
  const run = known >= 0 ? known : environments.push({ ...record.environment, key }) - 1;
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
  items.forEach((item) => groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]));
  return [...groups.values()];
}

const variantsOf = (some) => [...new Set(some.map((check) => check.variant))];

function matrix(operations) {
  const variants = variantsOf(operations.flat());
  const link = (check) =>
    mark(check, "a", { href: `#${check.anchor}`, title: `${check.id}: ${check.view.verdict}` });
  const row = (some) => make("tr", {}, make("th", { scope: "row" }, some[0].operation),
    variants.map((name) => make("td", {}, some.filter((check) => check.variant === name).map(link))));
  const head = variants.map((name) => make("th", { scope: "col" }, make("span", {}, name)));
  const wide = variants.join("  ").length > Math.min(70, innerWidth / 16);
  return make("div", { class: "scroll" }, make("table", { class: wide ? "matrix wide" : "matrix" },
    make("thead", {}, make("tr", {}, make("td", {}), head)), make("tbody", {}, operations.map(row))));
}

// One matrix if that is dense enough; otherwise one for each set of variants, cut to sit side by side.
function matrices(shown) {
  const operations = groupBy(shown, (check) => check.operation);
  if (operations.length <= 40 && variantsOf(shown).length <= 16) {
    return operations.length ? [matrix(operations)] : [];
  }
  return groupBy(operations, (some) => JSON.stringify(variantsOf(some))).flatMap((group) => {
    const length = Math.ceil(group.length / Math.ceil(group.length / 10));
    return groupBy(group, (some) => Math.floor(group.indexOf(some) / length)).map(matrix);
  });
}

function filter() {
  const text = byId("search").value.trim().toLowerCase();
  checks.forEach((check) => {
    check.node.hidden = (byId("failures").checked && !check.attention) ||
      !`${check.id} ${check.subject}`.toLowerCase().includes(text);
  });
  const shown = checks.filter((check) => !check.node.hidden);
  byId("matrices").replaceChildren(...matrices(shown));
  byId("nothing").hidden = shown.length > 0;
}

function openTarget() {
  checks.find((check) => `#${check.anchor}` === location.hash)?.node.setAttribute("open", "");
}

const ran = checks.filter((check) => ["pass", "fail"].includes(check.status));
byId("verdict").className = data.status;
byId("verdict").textContent = { pass: "PASS", fail: "FAIL", error: "NO ANSWER" }[data.status];
byId("totals").textContent = data.totals;
byId("scope").textContent =
  `${grouped(ran.reduce((sum, check) => sum + check.inputs, 0))} inputs were run. ` +
  `Exhaustive: ${ran.filter((check) => check.exhaustive).length} of the ${ran.length} with a verdict.`;
byId("environments").append(...environments.map((e, i) => facts([
  ["Run", environments.length > 1 && String(i + 1)],
  ["CPU", `${e.cpu}, ${e.ranks ? `${e.ranks} ranks of ` : ""}${e.threads} thread${e.threads > 1 ? "s" : ""}`],
  ["GPU", e.gpu ?? "none"],
  ["Compiler", `${e.compiler}, ${e.flags}`],
  ["everyfloat", `${e.everyfloat}, commit ${e.commit}, with MPFR ${e.mpfr} and seed ${e.seed}`],
  ["Started", e.time],
])));
[...checks].sort((a, b) => b.attention - a.attention).forEach((check) => byId("checks").append(check.node));
byId("filter").oninput = filter;
byId("filter").onsubmit = (event) => event.preventDefault();
addEventListener("hashchange", openTarget);
filter();
document.querySelector("main").hidden = false;
openTarget();
