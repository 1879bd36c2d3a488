import { expect, it } from "vitest";
import { isGreetingWord } from "../../../../src/core/events/default/greetings.ts";

it.each(["worldbeeday", "nursesweek2024", "diadellibro", "journéedesforêts", "koningsdag"])(
  "classifies #%s as a greeting word, but not the same letters as a plain word",
  (word) => expect([isGreetingWord(word, true), isGreetingWord(word, false)]).toEqual([true, false]),
);

it.each(["earthquake", "diabetes", "daytona", "constructor"])("does not classify #%s as a greeting word", (word) => {
  expect(isGreetingWord(word, true)).toBe(false);
});
