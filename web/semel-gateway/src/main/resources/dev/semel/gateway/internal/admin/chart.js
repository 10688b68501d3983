// The stacked bars of first runs, replays and refusals.
import { element, formatNumber } from './page.js';

const SERIES = { firstRuns: 'first runs', replays: 'replays', refusals: 'refusals' };
const NAMES = Object.keys(SERIES);

function shape(tag, attributes) {
  const node = document.createElementNS(element('chart').namespaceURI, tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  return node;
}

/** Rounds up to 1, 2 or 5 times a power of ten, so that the scale does not change with every step. */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 5, 10].map(factor => factor * unit).find(round => round >= value);
}

function bar(step, column, top) {
  const group = shape('g', {});
  const title = shape('title', {});
  title.textContent = NAMES.map(name => `${SERIES[name]}: ${formatNumber(step[name])}`).join('\n');
  group.append(title);
  let y = top;
  for (const name of NAMES.filter(name => step[name] > 0)) {
    y -= step[name];
    group.append(shape('rect', { class: name, x: column + 0.12, y, width: 0.76, height: step[name] }));
  }
  return group;
}

export function drawChart({ steps, mostSteps, stepSeconds }) {
  const busiest = Math.max(...steps.map(step => NAMES.reduce((sum, name) => sum + step[name], 0)));
  const top = roundUp(Math.max(busiest, 5));
  element('chart').setAttribute('viewBox', `0 0 ${mostSteps} ${top}`);
  element('chart').replaceChildren(...steps.map((step, i) => bar(step, mostSteps - steps.length + i, top)));
  element('scale').textContent = `${formatNumber(top)} in ${stepSeconds} s`;
  element('no-traffic').hidden = busiest > 0;
  for (const name of NAMES) {
    element(name).textContent = formatNumber(steps.reduce((sum, step) => sum + step[name], 0));
  }
}
