// A shared worker that holds one connection to the daemon's feed for every tab. With one each, six tabs would use
// all the connections that a browser allows to a host, and a seventh would never load.

const RETRY_INTERVAL = 1000;

/** The daemon sends something every three seconds, and refuses a press after six of silence. */
const LONGEST_SILENCE = 7000;

/** @type {Set<MessagePort>} */
const tabs = new Set();
/** @type {EventSource | undefined} */
let feed;
/** @type {string | undefined} */
let edition;
let timer = 0;

/** @param {string} news A message from the daemon, `gone` or `outdated`. */
function tell(news) {
  for (const tab of tabs) tab.postMessage(news);
}

/** @param {() => void} action @param {number} delay */
function schedule(action, delay) {
  clearTimeout(timer);
  timer = setTimeout(action, delay);
}

function lose() {
  feed?.close();
  tell("gone");
  schedule(connect, RETRY_INTERVAL);
}

function connect() {
  let first = true;
  feed?.close();
  feed = new EventSource("/feed");
  feed.onerror = lose;
  feed.onmessage = ({ data }) => {
    schedule(lose, LONGEST_SILENCE);
    const theirs = first ? JSON.parse(data).edition : edition;
    first = false;
    edition ??= theirs;
    if (theirs === edition) return tell(data);
    // Tabs don't reload by themselves: while the daemon is away, whoever takes its port could serve them anything.
    tell("outdated");
    close();
  };
  schedule(lose, LONGEST_SILENCE);
}

addEventListener("connect", (event) => {
  const [tab] = /** @type {MessageEvent} */ (event).ports;
  tabs.add(tab);
  // A tab speaks only to say that it is closing.
  tab.onmessage = () => tabs.delete(tab);
  // A new connection begins with everything, so nothing need be kept here for the newcomer.
  connect();
});
