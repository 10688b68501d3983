// Keeps the page current, and runs the search and the sign-in.
import { drawChart } from './chart.js';
import { api, element, formatNumber, showText } from './page.js';
import { showRecords } from './records.js';

const PAGE = 50;
const MAX_LISTED = 500;

const state = { listed: PAGE, query: null, draining: false, gatewayError: '', storeError: null };

/** Wraps a request so that its answer is dropped if a later request has started. */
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
  if (state.gatewayError) return ['No contact', 'bad'];
  if (state.storeError) return ['Store unavailable', 'bad'];
  if (state.draining) return ['Shutting down', 'warning'];
  return state.storeError === null ? ['Connecting', ''] : ['Ready', 'good'];
}

function showHealth() {
  const [text, tone] = health();
  showText(element('health'), element('sign-in').hidden ? text : '');
  element('health').className = `pill ${tone}`;
  const error = state.gatewayError || state.storeError;
  showText(element('error'), error ? `${error.replace(/\.?$/, '.')} The dimmed parts are out of date. Trying again.` : '');
  element('chart').classList.toggle('stale', Boolean(state.gatewayError));
  ['doubts', 'doubts-note', 'count'].forEach(id => element(id).classList.toggle('stale', Boolean(error)));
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
  Object.assign(state, { gatewayError: '', draining: traffic.draining });
  document.querySelector('main').hidden = false;
  showText(element('namespace'), `namespace ${traffic.namespace}`);
  showText(element('conflicts'), traffic.conflicts === 0 ? '' : `Conflicts since this gateway started: ${formatNumber(traffic.conflicts)}.`
    + ' Each may have taken effect twice. Search its log for "Conflict".');
  drawChart(traffic);
}, failure => {
  state.gatewayError = failure.message;
  document.querySelector('main').hidden = false;
});

function doubtsNote({ count, complete, records }) {
  if (!complete) return `Showing the oldest ${formatNumber(records.length)}. There may be more: the store has over 10,000 unfinished records, or some that this version cannot read.`;
  if (count === 0) return 'Nothing is in doubt.';
  return count > records.length ? `Showing the oldest ${formatNumber(records.length)} of ${formatNumber(count)}.` : '';
}

const refreshDoubts = latestOnly(() => api(`doubts?limit=${state.listed}`), doubts => {
  state.storeError = '';
  const count = formatNumber(doubts.count) + (doubts.complete ? '' : '+');
  document.title = count === '0' ? 'Semel' : `(${count}) Semel`;
  showText(element('count'), count === '0' ? '' : count);
  showRecords(element('doubts'), doubts.records);
  showText(element('doubts-note'), doubtsNote(doubts));
  element('more').hidden = doubts.count <= state.listed || state.listed >= MAX_LISTED;
}, failure => {
  state.storeError = failure.message;
  showText(element('doubts-note'), 'Unknown for now: the records cannot be read.');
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
  showText(element('search-note'), searchNote(found));
}, failure => {
  showRecords(element('found'), []);
  element('search-note').className = 'alert';
  showText(element('search-note'), failure.message);
});

/** Refreshes again after each answer and a pause. Skips the refresh while the page is hidden or signed out. */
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
  // A token never has characters that a header cannot carry, and fetch would throw on them.
  sessionStorage.setItem('token', token.trim().replace(/[^!-~]/g, ' '));
  element('sign-in').reset();
  element('sign-in').hidden = element('sign-in-error').hidden = true;
}

/** Moves a token out of the address, so that it is not on the screen or in a copied link. Returns whether there was one. */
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
