// `arrears mcp`, with the official client. `ARREARS_BLESS=1` rewrites the published list of tools.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BINARY, DEAD, ENVIRONMENT, Project, ROOT, SHOP } from "./support.js";

/**
 * @typedef {import("@modelcontextprotocol/client").ElicitResult} Reply
 * @typedef {(name: string, input?: Record<string, unknown>) => Promise<any>} Call Gives the page, or the error.
 */

/**
 * @param {import("node:test").TestContext} context
 * @param {Project} project
 * @param {{ version?: string, person?: (form: any) => Reply }} options
 * @returns {Promise<{ client: Client, call: Call }>}
 */
async function connect(context, project, { version = "2025-11-25", person } = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: person ? { elicitation: { form: {} } } : {},
      ...(version < "2026" ? { supportedProtocolVersions: [version] } : { versionNegotiation: { mode: { pin: version } } }),
    },
  );
  if (person) client.setRequestHandler("elicitation/create", ({ params }) => person(params));
  await client.connect(new StdioClientTransport({ command: BINARY, args: ["mcp"], cwd: project.root, env: ENVIRONMENT }));
  context.after(() => client.close());
  assert.equal(client.getNegotiatedProtocolVersion(), version);
  // With the list at hand, the client checks each result against its tool's schema.
  await client.listTools();
  /** @type {Call} */
  const call = async (name, input = {}) => {
    const { content: [first], isError, structuredContent } = await client.callTool({ name, arguments: input });
    assert.ok(first.type === "text" && first.text.length < 25_000);
    return isError ? JSON.parse(first.text) : structuredContent;
  };
  return { client, call };
}

/** @returns {Project} A branch that left a dead file. */
function branch() {
  const project = new Project(SHOP).commit("Open the shop");
  project.run(["git", "switch", "--quiet", "--create", "work"]);
  return project.write({ "src/coupon.js": DEAD }).commit("Add coupons");
}

test("the published list of tools is current", async (context) => {
  const { tools } = await (await connect(context, new Project())).client.listTools();
  const names = ["collect", "why", "patch", "retire", "settle", "report", "prospect", "sweep", "analyze", "page"];
  assert.deepEqual(tools.map((it) => it.name), names);
  const file = join(ROOT, "docs/schemas/mcp.json");
  const current = { tools: tools.map((it) => ({ ...it, outputSchema: undefined })), outputSchema: tools[0].outputSchema };
  if (process.env.ARREARS_BLESS === "1") writeFileSync(file, `${JSON.stringify(current, null, 2)}\n`);
  assert.deepEqual(JSON.parse(readFileSync(file, "utf8")), JSON.parse(JSON.stringify(current)));
});

test("each tool gives what its command prints, and a patch changes nothing", async (context) => {
  const project = branch();
  const { call } = await connect(context, project);
  const { document } = await call("collect", { lens: ["unused-code"], base: "main" });
  assert.deepEqual(document, JSON.parse(project.run(["arrears", "--lens=unused-code", "--base=main", "--format=json"])));
  assert.match((await call("patch", { ids: [document.findings[0].id] })).document.diff, /^-export function halve/m);
  assert.ok(existsSync(project.path("src/coupon.js")));

  assert.equal((await call("why", { target: "total", directory: "src" })).document.schema, "arrears.why/1");
  assert.equal((await call("report")).document.items[0].path, "src/coupon.js");
  assert.equal((await call("prospect", { yes: true })).document.schema, "arrears.prospect/1");
  assert.equal((await call("analyze", { subject: "round the `total`", yes: true })).document.matched.files[0].path, "src/cart.js");
});

test("a mistake comes back with its cause, and the server goes on", async (context) => {
  const { call } = await connect(context, branch());
  assert.match((await call("collect", { scope: "--prove" })).cause, /^Unknown scope `--prove`/);
  assert.match((await call("collect", { lens: ["bloat"] })).cause, /invalid value 'bloat'/);
  assert.match((await call("collect", { directory: ".." })).cause, /is not a folder inside/);
  assert.match((await call("prospect", { answer: ["next=tracker", " tracker =true"] })).cause, /no tracker command/);
  assert.equal((await call("why")).cause, "`why` needs `target`.");
  assert.match((await call("page", { result: 1, pointer: "" })).cause, /^There is no result 1/);
  assert.equal((await call("collect")).document.summary.findings, 1);
});

test("a long result is read page by page", async (context) => {
  const files = Array.from({ length: 90 }, (_, at) => [`part${at}/old.js`, `export const RATE_${at} = [\n${"1,\n".repeat(20)}];\n`]);
  const { call } = await connect(context, new Project({ ...SHOP, ...Object.fromEntries(files) }));
  let page = await call("collect");
  const findings = [...page.document.findings];
  for (let cut; (cut = page.cuts.find((/** @type {any} */ it) => it.pointer === "/findings")); ) {
    page = await call("page", { result: page.result, pointer: cut.pointer, offset: cut.offset });
    findings.push(...page.document);
  }
  assert.ok(Array.isArray(page.document));
  assert.deepEqual(findings.map((it) => it.rank), files.map((_, at) => at + 1));
});

test("a client with no forms answers a sweep by arguments", async (context) => {
  const project = branch();
  const { call } = await connect(context, project);
  const { run, gate: { questions: [question] } } = (await call("sweep")).document;
  const { document } = await call("sweep", { continue: run, answer: [`${question.id}=${question.options[0].id}`] });
  assert.deepEqual([document.schema, existsSync(project.path("src/coupon.js"))], ["arrears.sweep/1", false]);
});

for (const version of ["2025-06-18", "2025-11-25", "2026-07-28"]) {
  test(`a person answers a sweep in a form, or declines to (${version})`, async (context) => {
    const project = branch();
    let isWilling = false;
    /** @param {any} form @returns {Reply} */
    const person = ({ message, requestedSchema }) => {
      assert.match(message, /^Sweep of work/);
      const id = message.match(/^- (\S+): .*coupon/m)[1];
      const content = { "follow-ups": requestedSchema.properties["follow-ups"].type === "array" ? [id] : id };
      return isWilling ? { action: "accept", content } : { action: "decline" };
    };
    const { call } = await connect(context, project, { version, person });
    const paused = (await call("sweep")).document;
    assert.deepEqual([paused.schema, existsSync(project.path("src/coupon.js"))], ["arrears.gate/1", true]);
    isWilling = true;
    const done = (await call("sweep", { continue: paused.run })).document;
    assert.deepEqual([done.schema, existsSync(project.path("src/coupon.js"))], ["arrears.sweep/1", false]);
  });

  test(`a run goes through one form after another (${version})`, async (context) => {
    /** @type {string[]} */
    const asked = [];
    /** @param {any} form @returns {Reply} */
    const person = (form) => (asked.push(Object.keys(form.requestedSchema.properties)[0]), { action: "accept", content: {} });
    const { call } = await connect(context, branch(), { version, person });
    const { document } = await call("analyze", { subject: "round the `total`" });
    assert.deepEqual([document.schema, asked], ["arrears.analyze/1", ["tasks", "record"]]);
  });
}
