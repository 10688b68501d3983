// Records as rows, and the dialog that resolves one. Users' text only ever goes into textContent.
import { api, element, formatNumber, showText, escapeInvisible } from './page.js';

const FIELD_LABELS = {
  id: 'Record id',
  downstreamKey: 'Downstream key',
  operation: 'Operation',
  step: 'Step',
  finishedSteps: 'Finished steps',
  attempts: 'Attempts since the last step',
  createdAt: 'First seen',
  dueAt: 'Due',
  inDoubtSince: 'In doubt since',
  settlesAt: 'May take effect until',
  expiresAt: 'Kept until',
};
const OUTCOMES = {
  'happened': {
    name: 'happened',
    consequence: 'Every retry will get the response below, and the request will not be sent again. This cannot be undone.',
    next: 'Retries get the response that you gave.',
  },
  'not-happened': {
    name: 'not happened',
    consequence: 'The next retry will run it afresh. If it did happen, or still can, it will happen twice.',
    next: 'The next retry runs it.',
  },
};
/** Durable work waits for no retry. */
const STEP_NOT_HAPPENED = {
  name: 'not happened',
  consequence: 'A node will go on by itself, without a retry, and may run this step afresh. If it did happen, or still can, it may happen twice.',
  next: 'A node goes on with the work.',
};
const STATE_SUMMARIES = {
  running: 'It is still running.',
  queued: 'It waits for a node that defines its operation.',
  cancelled: 'It never ran, and a late request with this key is refused.',
  undone: 'An operator had it undone, and retries are refused.',
};

/** The record that each row shows. */
const shown = new WeakMap();

function age(seconds) {
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

function summary(record) {
  const sentences = [
    STATE_SUMMARIES[record.state],
    record.parked && 'It has used up its attempts: see `semel keys show`.',
    record.undoing && 'Its undo has not ended.',
    record.cause && `Cause: ${escapeInvisible(record.cause)}`,
  ].filter(Boolean);
  if (sentences.length || record.state !== 'completed') return sentences.join(' ');
  if (!record.status) return 'It has ended, and no retry runs it again.';
  return record.replayable
    ? `Retries get status ${record.status} with a body of ${formatNumber(record.bodyBytes)} bytes.`
    : `It ended with status ${record.status}. The response was not stored.`;
}

function wording(record, outcome) {
  return record.durable ? STEP_NOT_HAPPENED : OUTCOMES[outcome];
}

function newRow(record) {
  const row = element('record').content.firstElementChild.cloneNode(true);
  const part = name => row.querySelector(`.${name}`);
  part('key').textContent = escapeInvisible(record.key);
  part('reference').textContent = escapeInvisible(record.reference || record.operation);
  part('summary').textContent = summary(record);
  part('state').classList.add(record.state);
  for (const [name, label] of Object.entries(FIELD_LABELS).filter(([name]) => record[name])) {
    part('fields').append(
      Object.assign(document.createElement('dt'), { textContent: label }),
      Object.assign(document.createElement('dd'), { textContent: escapeInvisible(String(record[name])) }));
  }
  // Only the operation's own code can encode a result that is not an HTTP response.
  part('happened').hidden = record.state !== 'in-doubt' || !record.http;
  part('not-happened').hidden = record.state !== 'in-doubt';
  part('show-body').hidden = !record.bodyShown || !record.bodyBytes;
  for (const outcome of Object.keys(OUTCOMES)) {
    part(outcome).onclick = () => askToResolve(shown.get(row), outcome);
  }
  part('show-body').onclick = () => api('body', { id: record.id })
    .then(({ body, cut }) => body + (cut ? '\n[The rest is not shown.]' : ''), failure => failure.message)
    .then(text => showText(part('body'), text));
  return row;
}

/** Reuses unchanged rows, so that a refresh keeps the focus, the selection and open details. */
export function showRecords(list, records) {
  const identity = record => `${record.id} ${record.state} ${record.cause} ${record.parked} ${record.undoing} ${record.finishedSteps} ${record.dueAt}`;
  const wanted = new Set(records.map(identity));
  [...list.children].filter(row => !wanted.has(identity(shown.get(row)))).forEach(row => row.remove());
  const kept = new Map([...list.children].map(row => [identity(shown.get(row)), row]));
  records.forEach((record, i) => {
    const row = kept.get(identity(record)) ?? newRow(record);
    shown.set(row, record);
    showText(row.querySelector('.state'), record.state === 'in-doubt' ? `in doubt for ${age(record.secondsInDoubt)}` : record.state);
    if (list.children[i] !== row) list.insertBefore(row, list.children[i] ?? null);
  });
}

function warning({ secondsToSettle, settlesAt, mayStillHappen }) {
  if (secondsToSettle) {
    return `It may still take effect until ${new Date(settlesAt).toLocaleTimeString()}. Before then, this is refused unless you force it.`;
  }
  return mayStillHappen ? "The service may still be working on it: the gateway's longest timeout has not passed yet." : '';
}

/** The dialog keeps the id that it was opened with, which names one attempt. */
function askToResolve(record, outcome) {
  const { name, consequence } = wording(record, outcome);
  element('resolution').reset();
  element('confirm-title').textContent = `Resolve as ${name}?`;
  element('resolve').textContent = `Resolve as ${name}`;
  element('confirm-key').textContent = escapeInvisible(record.key);
  element('confirm-reference').textContent = escapeInvisible(record.reference);
  element('consequence').textContent = consequence;
  showText(element('settle-warning'), outcome === 'happened' ? '' : warning(record));
  element('forcing').hidden = outcome === 'happened' || !record.secondsToSettle;
  element('response').hidden = element('response').disabled = outcome !== 'happened';
  showText(element('confirm-error'), '');
  showText(element('done'), '');
  element('cancel').onclick = () => element('confirm').close();
  element('confirm').oncancel = event => element('cancel').disabled && event.preventDefault();
  element('resolution').onsubmit = event => {
    event.preventDefault();
    resolve(record, outcome);
  };
  element('confirm').showModal();
}

async function resolve(record, outcome) {
  const details = outcome === 'not-happened' ? { force: element('force').checked } : {
    status: element('status').valueAsNumber,
    headers: element('headers').value.split('\n').filter(line => line.trim()),
    body: element('body').value,
  };
  element('resolve').disabled = element('cancel').disabled = true;
  try {
    await api('resolve', { id: record.id, outcome, note: element('note').value, ...details });
    element('confirm').close();
    const { name, next } = wording(record, outcome);
    showText(element('done'), `Resolved ${escapeInvisible(record.key)} as ${name}. ${next}`);
  } catch (failure) {
    const advice = failure.status === 0 ? ' The resolution may or may not be stored: look the record up.' : '';
    showText(element('confirm-error'), `${escapeInvisible(record.key)}: ${failure.message}${advice}`);
    // A second Escape closes a dialog even if the page prevents it.
    if (!element('confirm').open && failure.status !== 401) element('confirm').showModal();
  } finally {
    element('resolve').disabled = element('cancel').disabled = false;
    document.dispatchEvent(new Event('records-changed'));
  }
}
