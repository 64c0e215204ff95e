"""The look of the report's page. Blue is a gain and orange a loss, which all eyes tell apart."""

STYLE = """
:root {
  color-scheme: light dark;
  --paper: #f7f5f0; --card: #fff; --ink: #1d2330; --faint: #667085; --rule: #e4e0d6;
  --gain: #2f7fc9; --loss: #e07b2e; --felt: #14473a; --diamond: #c8323c;
}
@media (prefers-color-scheme: dark) {
  :root {
    --paper: #12161d; --card: #1a202a; --ink: #e8eaee; --faint: #9aa4b5; --rule: #2c3442;
    --gain: #3b8fe0; --loss: #d9772b; --diamond: #ff7078;
  }
}
* { box-sizing: border-box; print-color-adjust: exact; }
body {
  margin: 0; background: var(--paper); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums;
}
header { background: var(--felt); color: #fff; padding: 2.2rem 0 2rem; }
header > *, main { max-width: 68rem; margin: 0 auto; padding: 0 1.25rem; }
header p { color: #c4ddd3; }
h1 { font: 600 2rem/1.25 Georgia, serif; margin-block: .3rem .5rem; overflow-wrap: anywhere; }
h2 { font: 600 1.25rem Georgia, serif; margin: 0; }
.brand { letter-spacing: .14em; text-transform: uppercase; font-size: .8rem; }
main { padding-bottom: 3rem; }
section, .partial {
  background: var(--card); border: 1px solid var(--rule); border-radius: 10px;
  margin-top: 1.25rem; padding: 1.25rem 1.5rem; break-inside: avoid; min-width: 0;
}
section > p { color: var(--faint); margin: .25rem 0 1rem; }
.partial { border: 2px solid var(--loss); font-weight: 600; }
.beside { display: grid; gap: 0 1.25rem; grid-template: auto / 1fr 1fr; }
@media (max-width: 56rem) { .beside { display: block; } }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; }
th, td { padding: .45rem .6rem; text-align: right; white-space: nowrap; }
thead th { color: var(--faint); font-size: .8rem; font-weight: 500; vertical-align: bottom; }
thead th, tbody th { white-space: normal; }
tbody tr { border-top: 1px solid var(--rule); }
th:first-child { text-align: left; padding-left: 0; }
tbody th { font-weight: 600; min-width: 7rem; max-width: 16rem; overflow-wrap: anywhere; }
small { display: block; font-size: .78rem; opacity: .8; }
.rank { color: var(--faint); font-weight: 400; margin-right: .5rem; }
.heat table { border-collapse: separate; border-spacing: 3px; }
.heat thead th + th { text-align: center; overflow-wrap: anywhere; }
.heat td { text-align: center; border-radius: 5px; line-height: 1.3; }
.even table { table-layout: fixed; min-width: 40rem; }
.even thead th:first-child { width: 12rem; }
.unclear { outline: 1px dashed var(--faint); outline-offset: -1px; font-style: italic; }
.blank { background: var(--paper); }
.cuts td { padding: .35rem .1rem; font-size: .8rem; }
.cuts thead th { padding-inline: .1rem; }
.diamond { color: var(--diamond); }
.plot { width: 38%; min-width: 8rem; }
.plot div { position: relative; height: 1.2rem; }
.plot span { position: absolute; top: 50%; translate: 0 -50%; background: var(--gain); }
.plot .zero { width: 1px; height: 2.3rem; background: var(--faint); opacity: .4; }
.plot .range { height: 6px; border-radius: 3px; opacity: .45; }
.plot .bar { height: 12px; border-radius: 2px; background: var(--loss); }
.plot .dot { width: 10px; height: 10px; border-radius: 50%; translate: -50% -50%; }
pre, code { font: .85rem ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
pre { background: var(--paper); border-radius: 6px; padding: .8rem 1rem; }
dl { display: grid; grid-template: auto / fit-content(30%) 1fr; gap: .4rem 1.5rem; margin: 0; }
dt { color: var(--faint); }
dt, dd { margin: 0; overflow-wrap: anywhere; }
@media (max-width: 40rem) {
  body { font-size: 13px; }
  header > *, main { padding-inline: .6rem; }
  h1 { font-size: 1.5rem; }
  section, .partial { padding: 1rem .7rem; }
  th, td { padding-inline: .3rem; }
  th:first-child { position: sticky; left: 0; z-index: 1; background: var(--card); }
  tbody th { min-width: 7.5rem; font-size: .75rem; }
  small, thead th { font-size: .68rem; }
  .plot { display: none; }
  .even table { table-layout: auto; min-width: 0; }
  .even thead th:first-child { width: auto; }
  .heat thead th + th { min-width: 3.5rem; }
  .cuts thead th + th { min-width: 1.8rem; }
  dl { display: block; }
}
"""
