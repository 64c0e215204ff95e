// Prints the features of each move of some views, as the package computes them. Standard input has
// a list of {view, reading}.
//
//   node features.mjs BLOCKS MODULE...

import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [blocks, ...files] = process.argv.slice(2);
const modules = await Promise.all(files.map((file) => import(pathToFileURL(file))));
const { readView, candidatesOf, turnOf, readHands, featuresOf } = Object.assign({}, ...modules);
const features = featuresOf(blocks.split(","));

const turns = (await json(process.stdin)).map(({ view: data, reading }) => {
  const view = readView(data);
  const turn = turnOf(view);
  let observation = null;
  readHands(turn, (shown) => (observation = [...shown]));
  const describe = features.describing(turn, reading);
  return { observation, features: candidatesOf(view).map((each) => [...describe(each)]) };
});
console.log(JSON.stringify(turns));
