import { describe, expect, it } from "vitest";
import { selectEventEntities } from "../../../../src/core/entities/event-entities.ts";

/** Creates `count` posts that each mention `name`, preceded by the text `prefix`. */
function createPosts(count, name, { salience = 0.8, link = null, prefix = "" } = {}) {
  const mention = {
    name,
    salience,
    salient: salience > 0.35,
    link,
    start: prefix.length,
    end: prefix.length + name.length,
  };
  return Array(count).fill({ text: prefix + name, entities: [mention] });
}

const selectNames = (...groups) => selectEventEntities(groups.flat(), []).map(({ name }) => name);

describe("aliases", () => {
  it("merge under the full name, with every key and the most frequent link", () => {
    const event = [
      ...createPosts(5, "Okoye", { link: "Ada_Okoye" }),
      ...createPosts(3, "Justice Okoye", { link: "Okoye_(name)" }),
      ...createPosts(2, "Ada Nneka Okoye"),
      ...createPosts(2, "#AdaNnekaOkoye"),
      ...createPosts(1, "ANO"),
    ];
    const keys = ["okoye", "adannekaokoye", "justiceokoye", "ano"];
    expect(selectEventEntities(event, ["okoye"])).toEqual([
      { name: "Ada Nneka Okoye", salience: 0.8, link: "Ada_Okoye", keys },
    ]);
  });

  it("merge a first name and a surname through the full name", () => {
    expect(selectNames(createPosts(5, "Ada"), createPosts(4, "Okoye"), createPosts(4, "Ada Okoye"))).toEqual([
      "Ada Okoye",
    ]);
  });

  it("merge a company with its first word, and a demonym with its country", () => {
    expect(selectNames(createPosts(5, "Corvid"), createPosts(3, "Corvid Bank"))).toEqual(["Corvid Bank"]);
    expect(selectNames(createPosts(5, "Bolivians"), createPosts(3, "Bolivia"))).toEqual(["Bolivia"]);
  });

  it.each([
    [
      ["Ada Okoye", "Emeka Okoye", "Okoye"],
      ["Ada Okoye", "Emeka Okoye"],
    ],
    [
      ["Virginia", "West Virginia"],
      ["Virginia", "West Virginia"],
    ],
    [
      ["France", "Tour de France"],
      ["France", "Tour de France"],
    ],
    [
      ["Averly", "Dunmore", "Averly-Dunmore"],
      ["Averly", "Dunmore"],
    ],
  ])("keep %j apart", (aliases, expected) => {
    expect(selectNames(...aliases.map((name, index) => createPosts(6 - index, name)))).toEqual(expected);
  });

  it("keep a location separate from an entity that is named after it", () => {
    expect(selectNames(createPosts(5, "Averly", { prefix: "in " }), createPosts(4, "Averly Rovers"))).toEqual([
      "Averly",
      "Averly Rovers",
    ]);
  });
});

describe("an event's entities", () => {
  it("rank a name among the event's terms above a more frequent one that is not", () => {
    const event = [...createPosts(6, "#Election"), ...createPosts(4, "Averly")];
    expect(selectEventEntities(event, ["averly"]).map(({ name }) => name)).toEqual(["Averly", "#Election"]);
  });

  it("exclude names that occur once or are never salient", () => {
    expect(
      selectNames(createPosts(8, "Averly"), createPosts(1, "Dunmore"), createPosts(3, "#tbt", { salience: 0.3 })),
    ).toEqual(["Averly"]);
  });

  it("include a central name despite its low relative salience", () => {
    expect(
      selectNames(createPosts(5, "Averly", { salience: 1 }), createPosts(5, "County Cup", { salience: 0.15 })),
    ).toEqual(["Averly", "County Cup"]);
  });

  it("exclude honorifics without a name, and ignore a leading article", () => {
    expect(
      selectNames(createPosts(9, "Vice President"), createPosts(5, "Maison Bleue"), createPosts(4, "La Maison Bleue")),
    ).toEqual(["Maison Bleue"]);
  });

  it("handle empty input, Object.prototype keys and names without letters", () => {
    expect(selectEventEntities([], ["a"])).toEqual([]);
    expect(selectNames(createPosts(3, "__proto__"), createPosts(2, "constructor"), createPosts(4, "@_"))).toEqual([
      "__proto__",
      "constructor",
    ]);
  });
});
