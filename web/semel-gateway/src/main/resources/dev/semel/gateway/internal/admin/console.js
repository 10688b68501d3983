// Keeps the page current, and runs the search and the sign-in.
import { drawChart } from './chart.js';
import { api, element, number, say } from './page.js';
import { showRecords } from './records.js';

const PAGE = 50;
const MOST_LISTED = 500;

const state = { listed: PAGE, query: null, draining: false, gatewayTrouble: '', storeTrouble: null };

/** Wraps a request so that an answer which a later request has overtaken is dropped. */
function latestOnly(request, show, fail) {
  let latest = 0;
  return async () => {
    const mine = ++latest;
    let finish;
    try {
      const answer = await request();
      finish = () => show(answer);
    } catch (failure) {
      finish = () => (failure.status === 401 ? askForToken() : fail(failure));
    }
    if (mine === latest) finish();
    showHealth();
  };
}

function health() {
  if (state.gatewayTrouble) return ['No contact', 'bad'];
  if (state.storeTrouble) return ['Store unavailable', 'bad'];
  if (state.draining) return ['Shutting down', 'wary'];
  return state.storeTrouble === null ? ['Connecting', ''] : ['Ready', 'good'];
}

function showHealth() {
  const [text, tone] = health();
  say(element('health'), element('sign-in').hidden ? text : '');
  element('health').className = `pill ${tone}`;
  const trouble = state.gatewayTrouble || state.storeTrouble;
  say(element('trouble'), trouble ? `${trouble.replace(/\.?$/, '.')} What is dimmed is out of date. Trying again.` : '');
  element('chart').classList.toggle('stale', Boolean(state.gatewayTrouble));
  ['doubts', 'doubts-note', 'count'].forEach(id => element(id).classList.toggle('stale', Boolean(trouble)));
}

function askForToken() {
  if (sessionStorage.getItem('token') !== null) element('sign-in-error').hidden = false;
  sessionStorage.removeItem('token');
  element('confirm').close();
  document.querySelector('main').hidden = true;
  element('sign-in').hidden = false;
  element('token').focus();
}

const refreshTraffic = latestOnly(() => api('traffic'), traffic => {
  Object.assign(state, { gatewayTrouble: '', draining: traffic.draining });
  document.querySelector('main').hidden = false;
  say(element('namespace'), `namespace ${traffic.namespace}`);
  say(element('conflicts'), traffic.conflicts === 0 ? '' : `Conflicts since this gateway started: ${number(traffic.conflicts)}.`
    + ' Each may have taken effect twice. Search its log for "Conflict".');
  drawChart(traffic);
}, failure => {
  state.gatewayTrouble = failure.message;
  document.querySelector('main').hidden = false;
});

function doubtsNote({ count, complete, records }) {
  if (!complete) return `Showing the oldest ${number(records.length)}. There may be more: the store has over 10,000 unfinished records, or some that this version cannot read.`;
  if (count === 0) return 'Nothing is in doubt.';
  return count > records.length ? `Showing the oldest ${number(records.length)} of ${number(count)}.` : '';
}

const refreshDoubts = latestOnly(() => api(`doubts?limit=${state.listed}`), doubts => {
  state.storeTrouble = '';
  const count = number(doubts.count) + (doubts.complete ? '' : '+');
  document.title = count === '0' ? 'Semel' : `(${count}) Semel`;
  say(element('count'), count === '0' ? '' : count);
  showRecords(element('doubts'), doubts.records);
  say(element('doubts-note'), doubtsNote(doubts));
  element('more').hidden = doubts.count <= state.listed || state.listed >= MOST_LISTED;
}, failure => {
  state.storeTrouble = failure.message;
  say(element('doubts-note'), 'Unknown for now: the records cannot be read.');
});

function searchNote({ count, complete }) {
  if (count && complete) return '';
  if (state.query.caller.trim()) return 'No record found for this caller. Leave Caller empty to search every record in doubt.';
  const partial = complete ? '' : 'Not every record in doubt could be searched. ';
  return `${count ? '' : 'No record found: the key never arrived, was freed or has expired, or the search needs more. '}${partial}`
    + 'Unless it is in doubt, a record needs its caller where there is a caller header, and its path on a wildcard webhook route.';
}

const search = latestOnly(() => api('search', state.query), found => {
  showRecords(element('found'), found.records);
  element('search-note').className = 'quiet';
  say(element('search-note'), searchNote(found));
}, failure => {
  showRecords(element('found'), []);
  element('search-note').className = 'alert';
  say(element('search-note'), failure.message);
});

/** Waits for each round before it times the next, and rests while nobody looks. */
async function poll(refresh, milliseconds) {
  if (!document.hidden && element('sign-in').hidden) await refresh();
  setTimeout(poll, milliseconds, refresh, milliseconds);
}

function refreshAll() {
  refreshTraffic();
  refreshDoubts();
  if (state.query) search();
}

element('search').onsubmit = event => {
  event.preventDefault();
  state.query = { key: element('key').value, caller: element('caller').value, path: element('path').value };
  search();
};

function keepToken(token) {
  // What a header cannot carry is not the token either, and would fail before it was sent.
  sessionStorage.setItem('token', token.trim().replace(/[^!-~]/g, ' '));
  element('sign-in').reset();
  element('sign-in').hidden = element('sign-in-error').hidden = true;
}

/** Moves a token out of the address, so that it is not on the screen or in a copied link. Says whether there was one. */
function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null) return false;
  keepToken(token);
  history.replaceState(null, '', location.pathname + location.search);
  return true;
}

element('sign-in').onsubmit = event => {
  event.preventDefault();
  keepToken(element('token').value);
  refreshAll();
};

element('more').onclick = () => {
  state.listed += PAGE;
  refreshDoubts();
};

document.addEventListener('records-changed', refreshAll);
document.addEventListener('visibilitychange', () => !document.hidden && element('sign-in').hidden && refreshAll());
window.addEventListener('hashchange', () => takeTokenFromAddress() && refreshAll());
takeTokenFromAddress();
poll(refreshTraffic, 1_000);
poll(refreshDoubts, 3_000);
