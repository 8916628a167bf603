import { braidedWord, engineName, html, network, percent } from "./drawing.js";

const HEALTH_INTERVAL = 5000;
const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Thaana}\p{Script=Syriac}]/u;

const $ = (id) => document.getElementById(id);
const milliseconds = (seconds) => `${Math.max(1, Math.round(1000 * seconds))} ms`;

let languages = [];
let models = [];
let running = new AbortController();

async function call(path, fields, signal) {
  const headers = { "Content-Type": "application/json" };
  if ($("key").value) headers.Authorization = `Bearer ${$("key").value}`;
  const body = fields && JSON.stringify(fields);
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body, signal });
  if (response.status === 403) $("key-field").hidden = false;
  const reply = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
  if (reply.error) throw new Error(reply.error);
  return reply;
}

// Fill a list, keeping its choice if it still has it.
function offer(select, options, ...preferred) {
  const wanted = [...preferred, select.value].find((value) => options.some(([own]) => own === value));
  select.replaceChildren(...options.map(([value, name]) => new Option(name, value, false, value === wanted)));
}

function offerLanguages([source, target] = []) {
  const named = (some) => some.map(({ code, name }) => [code, name]).sort((a, b) => a[1].localeCompare(b[1]));
  offer($("source"), named(languages.filter(({ targets }) => targets.length)), source);
  const targets = languages.find(({ code }) => code === $("source").value)?.targets ?? [];
  offer($("target"), named(languages.filter(({ code }) => targets.includes(code))), target);
}

const firstPair = (name) => models.find((model) => model.name === name)?.pairs[0];

function healthItem({ name, state, error, seconds }) {
  const words = state === "up" ? `up, ${milliseconds(seconds)}` : state.replace("unknown", "not asked yet");
  return html("li", { title: error ?? "" }, engineName(name), html("span", { class: `state ${state}` }, words));
}

async function showStatus() {
  try {
    const status = await call("status");
    $("health").replaceChildren(...status.engines.map(healthItem));
    if (JSON.stringify(models) !== JSON.stringify(status.models)) {
      models = status.models;
      offer($("model"), [["", "automatic"], ...models.map(({ name }) => [name, name])]);
      languages = await call("languages");
      if (!$("text").value) offerLanguages(firstPair(status.default) ?? models.flatMap(({ pairs }) => pairs)[0]);
    }
  } catch (error) {
    $("health").replaceChildren(html("li", { class: "bad" }, error.message));
  }
}

function row(engine, text, note, kind = "") {
  const cells = [html("td", { dir: "auto", class: kind }, text), html("td", { class: "quiet" }, note)];
  return html("tr", {}, html("th", { scope: "row" }, engineName(engine)), ...cells);
}

function sentenceCard(sentence) {
  const rows = [
    ...sentence.candidates.map(({ engine, text }) =>
      text === sentence.text ? row(engine, text, "same as the result", "chosen") : row(engine, text, ""),
    ),
    ...sentence.rejections.map(({ engine, text, reason, cleaned }) =>
      row(engine, html("s", {}, text), cleaned ? reason : `rejected: ${reason}`, "quiet"),
    ),
    ...Object.entries(sentence.failures).map(([engine, cause]) => row(engine, cause, "failed", "bad")),
  ];
  if (!rows.length) return "";
  const card = html("section", { class: "card sentence" }, html("h2", { dir: "auto" }, sentence.source));
  card.append(html("table", { "aria-label": "Candidates" }, ...rows));
  if (sentence.network.length) {
    const direction = RIGHT_TO_LEFT.test(sentence.text) ? "rtl" : "ltr";
    card.append(html("h3", {}, "Confusion network"), network(sentence.network, direction));
  }
  return card;
}

function confidence(share) {
  if (share === null) return [html("span", { class: "quiet" }, "No confidence: not tuned")];
  return ["Confidence", html("meter", { value: share, "aria-hidden": true }), html("b", {}, percent(share))];
}

function show(answer) {
  const engines = [...new Set(answer.sentences.flatMap(({ candidates }) => candidates.map((one) => one.engine)))];
  $("result").style.setProperty("--strands", engines.length);
  $("result").lang = $("target").value;
  $("result").replaceChildren(...answer.pieces.map((piece) => braidedWord(piece, engines)));
  $("legend").textContent = engines.length ? "A strand for each engine that has the word" : `By ${answer.model}`;
  $("confidence").replaceChildren(...confidence(answer.confidence));
  const rest = answer.omitted ? html("p", { class: "quiet" }, `${answer.omitted} more sentences are not drawn.`) : "";
  $("sentences").replaceChildren(...answer.sentences.map(sentenceCard), rest);
}

async function translate(event) {
  event.preventDefault();
  running.abort();
  running = new AbortController();
  const { signal } = running;
  const [q, source, target, model] = ["text", "source", "target", "model"].map((id) => $(id).value);
  $("ask").ariaBusy = "true";
  $("error").hidden = true;
  try {
    show(await call("explain", { q, source, target, model }, signal));
  } catch (error) {
    if (signal.aborted) return;
    for (const id of ["result", "legend", "confidence", "sentences"]) $(id).replaceChildren();
    Object.assign($("error"), { textContent: error.message, hidden: false });
  }
  $("ask").ariaBusy = "false";
  showStatus();
}

$("ask").addEventListener("submit", translate);
$("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("ask").requestSubmit();
});
$("source").addEventListener("change", () => offerLanguages());
$("model").addEventListener("change", () => offerLanguages(firstPair($("model").value)));
$("key").addEventListener("change", showStatus);

languages = await call("languages");
offerLanguages(["en", "es"]);
await showStatus();
setInterval(() => document.hidden || showStatus(), HEALTH_INTERVAL);
