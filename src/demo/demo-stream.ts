// The demo's stream: two weeks of posts from Port Averly. The town and all of its events are fictional.

import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { addDays } from "../core/dates.ts";
import type { Random } from "../core/random.ts";
import { generateDay, pickRandom, type SyntheticDay, type SyntheticEvent, writeLines } from "./generator.ts";

/** Replaces each `{a|b}` in `template` by a random alternative, innermost first. */
export function expandTemplate(template: string, random: Random): string {
  const expanded = template.replace(/\{([^{}]*)\}/g, (_, choices: string) => pickRandom(choices.split("|"), random));
  return expanded === template ? template.replace(/ +/g, " ").trim() : expandTemplate(expanded, random);
}

const TIME_PHRASE =
  "{today|tonight|this morning|this afternoon|again|at last|after work|before lunch|all week|right now|}";
const ADJECTIVE =
  "{lovely|awful|perfect|strange|exhausting|brilliant|dull|noisy|peaceful|cheap|pricey|slow|cosy|chaotic}";
const FOOD =
  "{coffee|tea|toast|soup|pasta|curry|pizza|salad|cake|noodles|pancakes|rice|chips|biscuits|cheese|apples|porridge}";
const OBJECT =
  "{keys|phone|laptop|umbrella|wallet|glasses|charger|scarf|bike|headphones|notebook|ticket|jacket|shoes|kettle}";
const PERSON = "my {sister|brother|mum|dad|neighbour|boss|flatmate|gran|cousin|dog|cat|colleague|friend|daughter|son}";
const LOCATION =
  "the {office|park|gym|market|beach|garden|kitchen|station|shop|school|pub|cinema|pool|cafe|high street}";
const ACTIVITY =
  "{reading|cooking|running|painting|cleaning|studying|gardening|swimming|baking|walking|knitting|cycling|writing}";

const BACKGROUND_TEMPLATES = [
  `{Just had|Craving|Made|Burnt|Ordered|Sharing} ${FOOD} {and|with} ${FOOD} ${TIME_PHRASE}`,
  `{Lost|Found|Dropped|Forgot|Fixed|Broke} my ${OBJECT} {at|near|outside} ${LOCATION} ${TIME_PHRASE}`,
  `{Spent an hour|Really enjoying|Too tired for|Thinking about|Should be|Back to} ${ACTIVITY} with ${PERSON} ${TIME_PHRASE}`,
  `{Why is|Honestly|Can't believe how} ${LOCATION} {so|is so|feels} ${ADJECTIVE} ${TIME_PHRASE}`,
  `{Guess who borrowed|Still looking for|Need to replace} my ${OBJECT}. {Thanks to|Blaming|Asking} ${PERSON}`,
  `{What a|Such a|Another} ${ADJECTIVE} {day|evening|week|shift|commute|meeting|lesson}, {time for|saved by|now for} ${FOOD}`,
  `{Anyone else|Is everyone|Who else is} ${ACTIVITY} {at|in|behind} ${LOCATION} ${TIME_PHRASE}?`,
  `@user{1|2|3|4|5|6|7|8|9}{0|1|2|3|4|5} {ha, same here|so true|see you there|good luck|you too}, ${PERSON} {loves|hates} ${ACTIVITY}`,
];

/** An optional suffix for news posts that shares vocabulary with the background posts. */
const REACTION = `{|||{Wow|Unbelievable|Big news|No way|Did not expect that|What a day|Everyone is talking about it}.|{Just heard from|News reached me through} ${PERSON}.|{Everyone knows|All the talk} at ${LOCATION}.}`;

const LINK = "{||https://example.com/news/{1|2|3|4|5|6|7|8|9}{0|1|2|3|4|5|6|7|8|9}}";

const FIRST_DATE = "2024-05-01";
export const DEMO_DAY_COUNT = 14;

interface NewsItem {
  /** Days after FIRST_DATE. */
  dayIndex: number;
  hour: number;
  postCount: number;
  templates: string[];
}

const defineNews = (dayIndex: number, hour: number, postCount: number, ...templates: string[]): NewsItem => ({
  dayIndex,
  hour,
  postCount,
  templates,
});

const NEWS_ITEMS = [
  defineNews(
    4,
    9,
    70,
    "{Huge|Large|Serious} fire at the Calder Mill warehouse, {smoke over the whole district|forty firefighters on the scene|nobody hurt}.",
    "Firefighters {are battling|have contained|are still tackling} the blaze at Calder Mill, {residents told to shut windows|roof has collapsed}.",
  ),
  defineNews(
    5,
    15,
    55,
    "Nurses at Northgate Hospital {vote for|announce|will hold} a strike over {pay|pay and staffing|night staffing}.",
    "Northgate Hospital strike {confirmed|is on|set for June}: nurses {reject|turn down} the {latest|final} pay offer.",
  ),
  defineNews(
    6,
    11,
    48,
    "Archaeologists {uncover|find|dig up} a Roman mosaic under Tanner Square, {almost intact|two metres down|during roadworks}.",
    "The Roman mosaic {found|discovered} at Tanner Square {shows dolphins|will go on display|is 1,800 years old}, archaeologists say.",
  ),
  defineNews(
    7,
    20,
    85,
    "Averly Rovers {beat|knock out|stun} Kingsmere United {on penalties|in the semifinal|in a semifinal shootout}!",
    "Averly Rovers {reach|are through to} the cup final after {penalties|a shootout} against Kingsmere United.",
  ),
  defineNews(
    8,
    7,
    60,
    "Blackout {across|in|hits} Eastfield after a substation {fault|failure}, {9,000 homes without power|traffic lights dark}.",
    "Engineers {say|expect|promise} power in Eastfield {returns by noon|will be restored soon} after the substation blackout.",
  ),
  defineNews(
    9,
    13,
    50,
    "Brightwell Robotics {will open|announces|is building} a factory at the old docks, {creating|with|bringing} 600 jobs.",
    "600 jobs {coming|promised|on the way} as Brightwell Robotics {picks|chooses} the docks for its factory.",
  ),
  defineNews(
    10,
    17,
    45,
    "Tern Island lighthouse {wins|gets|is awarded} a heritage grant {for repairs|to restore its lantern|after a long campaign}.",
    "Heritage grant {saves|rescues} the lighthouse on Tern Island, {volunteers delighted|restoration starts in autumn}.",
  ),
  defineNews(
    11,
    16,
    110,
    "Storm Odessa {hits|batters|reaches} the coast: {flooding|floods and gales} {along the quay|near Harbour Bridge|on the seafront}.",
    "Harbour Bridge {closed|shut|closed to traffic} as Storm Odessa brings {flooding|gales|record gusts and flooding}.",
  ),
  defineNews(
    12,
    7,
    130,
    "Harbour Bridge {stays closed|remains shut|is still closed} after Storm Odessa, {inspectors find cracks|cracks found in a pier}.",
    "Inspectors {report|confirm|photograph} cracks in Harbour Bridge after Storm Odessa, {long diversions|ferries laid on}.",
  ),
  defineNews(
    12,
    12,
    42,
    "Averly Zoo {welcomes|announces|shows off} {twin|two newborn} red panda cubs, {its first in ten years|both healthy}.",
    "Red panda cubs {born|doing well|make their debut} at Averly Zoo, keepers {are thrilled|want name ideas}.",
  ),
  defineNews(
    13,
    6,
    120,
    "Harbour Bridge {reopens|is open|has reopened} {to buses and cyclists|with one lane} after emergency repairs to the Storm Odessa cracks.",
    "Emergency repairs {finished|done|completed} overnight and Harbour Bridge reopens, {three days|just days} after Storm Odessa.",
  ),
  defineNews(
    13,
    19,
    150,
    "Averly Rovers {win|lift|take} the County Cup, {beating|2-1 against} Dunmore Athletic {in extra time|with a late header}!",
    "{Champions!|What a final!|History!} Averly Rovers {beat|defeat|edge} Dunmore Athletic {to win|and lift} the County Cup.",
  ),
  defineNews(
    13,
    14,
    75,
    "City Council {approves|votes for|backs} the Greenline tram, {a 200 million scheme|by 31 votes to 14|running by 2030}.",
    "The Greenline tram {gets the go-ahead|is approved|will be built}: City Council {picks|confirms} the airport route.",
  ),
  defineNews(
    13,
    10,
    58,
    "Rescuers {free|refloat|save} a humpback whale stranded at Selkie Bay, {after five hours|on the rising tide}.",
    "Stranded humpback whale at Selkie Bay {swims off|is back at sea|heads out to sea}, rescuers {cheer|are relieved}.",
  ),
  defineNews(
    13,
    8,
    44,
    "Meridian Bank {outage|app outage|systems outage} leaves customers {unable to pay|locked out of accounts|without cards}.",
    "Meridian Bank {apologises for|is investigating|blames an upgrade for} the outage, customers {promised refunds|queue at branches}.",
  ),
];

/** Bursts every Monday, and must not be reported as significant. */
const WEEKLY_HASHTAG_TEMPLATE =
  "{New week, new goals|Rise and shine|You can do this|Small steps count|Dream big} #MondayMotivation";

/** Posted repeatedly by three accounts on the last day, and must not be reported as significant. */
const SPAM_TEXT = "Mega giveaway! Follow and repost to claim a Zappo blender voucher https://example.com/zappo";

const MONDAY = 1;

export function buildDemoDay(index: number): SyntheticDay {
  const date = addDays(FIRST_DATE, index);
  const weekday = new Date(date).getUTCDay();
  const events = NEWS_ITEMS.filter((item) => item.dayIndex === index).map(
    ({ hour, postCount, templates }): SyntheticEvent => ({
      hour,
      postCount,
      generateText: (random) => expandTemplate(`${pickRandom(templates, random)} ${REACTION} ${LINK}`, random),
    }),
  );
  if (weekday === MONDAY) {
    events.push({
      hour: 6,
      postCount: 40,
      generateText: (random) =>
        expandTemplate(`${pickRandom(BACKGROUND_TEMPLATES, random)}. ${WEEKLY_HASHTAG_TEMPLATE}`, random),
    });
  }
  if (index === DEMO_DAY_COUNT - 1)
    events.push({ hour: 11, postCount: 200, accountCount: 3, generateText: () => SPAM_TEXT });
  const postCount = weekday % 6 === 0 ? 1100 : 1400;
  return {
    date,
    authorCount: 4000,
    events,
    background: {
      postCount,
      generateText: (random) => expandTemplate(pickRandom(BACKGROUND_TEMPLATES, random), random),
    },
  };
}

/** Writes the demo's posts as one gzipped file for each day. The output is deterministic. */
export async function writeDemoStream(outputDirectory: string): Promise<void> {
  await mkdir(outputDirectory, { recursive: true });
  for (let index = 0; index < DEMO_DAY_COUNT; index++) {
    const day = buildDemoDay(index);
    await writeLines(join(outputDirectory, `${day.date}.jsonl.gz`), generateDay(day));
  }
}
