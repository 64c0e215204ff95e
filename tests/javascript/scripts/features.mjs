// Prints the features of each move of some views, as the package computes them. Standard input has
// a list of {view, reading}.
//
//   node features.mjs FOLDER VERSION

import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [folder, version] = process.argv.slice(2);
const load = (path) => import(pathToFileURL(`${folder}/lib/${path}.mjs`));
const { readView } = await load("game");
const { candidatesOf, readHands, turnOf } = await load("network");
const features = (await load(`features/v${version}`))[`FEATURES_V${version}`];

const turns = (await json(process.stdin)).map(({ view: data, reading }) => {
  const view = readView(data);
  const turn = turnOf(view);
  let observation = null;
  readHands(turn, (shown) => (observation = [...shown]));
  const describe = features.describing(turn, reading);
  return { observation, features: candidatesOf(view).map((each) => [...describe(each)]) };
});
console.log(JSON.stringify(turns));
