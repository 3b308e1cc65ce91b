import assert from "node:assert/strict";
import { test } from "node:test";
import { convertCard, createChatLog, readCard, readChatLog, writeCardPng, writeChatLog } from "tavern-kit/files";
import { openPage } from "./support/browser.js";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==",
  "base64",
);
const CARD = { spec: "chara_card_v2", data: { name: "老板娘", first_mes: "Welcome 🍺", tags: "inn, cosy", mine: 0.1 } };
const CHAT = [
  { user_name: "Wren", character_name: "Mara", chat_metadata: {} },
  { name: "Wren", is_user: true, mes: "Hello", send_date: "March 3, 2024 9:05pm", extra: { kept: 1 } },
  { name: "Mara", is_user: false, mes: "Two", swipes: ["One", "Two"], swipe_id: 1 },
].map((line) => JSON.stringify(line));

const refusal = (message) => ({ name: "Error", kind: "invalidInput", message });

test("a card reads the same from text, bytes, a view, UTF-16 and a picture", () => {
  const text = JSON.stringify(CARD);
  const card = readCard(text);
  assert.deepEqual([card.spec, card.character.name, card.source], ["v2", "老板娘", CARD]);
  assert.deepEqual(
    [card.character.tags, card.payload.data.tags],
    [
      ["inn", "cosy"],
      ["inn", "cosy"],
    ],
  );

  const files = [
    new TextEncoder().encode(`\ufeff${text}`).buffer,
    Buffer.from(`junk${text}junk`).subarray(4, -4),
    Buffer.from(`\ufeff${text}`, "utf16le"),
    Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
    writeCardPng(CARD, PIXEL),
  ];
  for (const file of files) assert.deepEqual(readCard(file), card);
});

test("a card changes version and keeps its unknown keys", () => {
  const converted = convertCard(CARD, "v3");
  assert.deepEqual([converted.spec, converted.data.mine], ["chara_card_v3", 0.1]);
  assert.throws(() => convertCard(CARD, "v4"), refusal(/v1, v2 or v3/));
});

test("a chat keeps its good lines, names the bad ones, and is written back as it came", () => {
  const log = readChatLog(`\ufeff${CHAT.join("\r\n\r\n")}\r\n{"name":`);
  assert.deepEqual([log.userName, log.characterName, log.skipped.map(({ line }) => line)], ["Wren", "Mara", [6]]);
  assert.equal(log.messages[0].sentAt, Date.UTC(2024, 2, 3, 21, 5));
  assert.deepEqual([log.messages[1].versions, log.messages[1].active], [["One", "Two"], 1]);
  assert.equal(writeChatLog(log), `${CHAT.join("\n")}\n`);

  log.messages[1].active = 0;
  assert.equal(JSON.parse(writeChatLog(log).split("\n")[2]).mes, "One");
});

test("a chat can be written from nothing", () => {
  const { header } = createChatLog("Wren", "Mara");
  const log = readChatLog(writeChatLog({ header, messages: [{ name: "Wren", isUser: true, versions: ["Hi"] }] }));
  assert.deepEqual([log.characterName, log.messages[0].isUser, log.messages[0].versions], ["Mara", true, ["Hi"]]);
  assert.throws(() => writeChatLog({ messages: [{ name: "Wren", isUser: true }] }), refusal(/versions/));
});

test("what cannot be read is refused with its cause", () => {
  assert.throws(() => readCard(PIXEL), refusal(/no card in this image/));
  assert.throws(() => readCard(""), refusal(/empty/));
  assert.throws(() => readCard(new Blob(["{}"])), refusal(/arrayBuffer/));
  assert.throws(() => readCard(new Uint8Array(65 * 2 ** 20)), refusal(/64 MiB/));
  assert.throws(
    () => readCard(`{"name":"Deep","x":${"[".repeat(100_000)}`),
    refusal(/deeper than the limit of 127 levels/),
  );
  assert.throws(() => readChatLog("Dear diary"), refusal(/line 1/));
  assert.throws(() => writeCardPng(CARD, PIXEL.subarray(0, 40)), refusal(/whole PNG/));
  assert.equal(readCard(JSON.stringify(CARD)).character.name, "老板娘");
});

test("a page downloads the readers only when it imports them", async (t) => {
  const { page } = await openPage(t);
  const scripts = [];
  page.on("response", (response) => scripts.push(response.text()));
  const hasReaders = async () => (await Promise.all(scripts)).some((script) => script.includes("maxCardBytes"));

  await page.evaluate(() => import("/dist/index.js").then(() => null));
  assert.equal(await hasReaders(), false);
  const name = await page.evaluate(
    async (bytes) => {
      const { readCard } = await import("/dist/files/index.js");
      return readCard(await new File([new Uint8Array(bytes)], "card.png").arrayBuffer()).character.name;
    },
    [...writeCardPng(CARD, PIXEL)],
  );
  assert.deepEqual([name, await hasReaders()], ["老板娘", true]);
});
