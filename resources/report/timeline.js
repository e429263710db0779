// Makes the timeline zoom, pan and explain itself. Text from the run is only ever set as text.
(() => {
  "use strict";
  const SHORTEST_CYCLES = 8, LABEL_PX = 34, REACH_PX = 3, BARS_AROUND_A_PIN = 60;
  const chart = document.getElementById("chart");
  const data = JSON.parse(document.getElementById("chart-data").textContent);
  const [tooltip, band, ruler, readout, list] =
    [".tooltip", ".band", ".ruler.live", "output", ".cores"].map((selector) => chart.querySelector(selector));
  const [runFirst, runLast] = data.range;
  const colour = (element, name) => getComputedStyle(element).getPropertyValue(name);
  const toneOf = (pin) => colour(chart, pin.tone === "bookmark" ? "--lit" : `--${pin.tone}`);
  const number = (value) => Math.round(value).toLocaleString("en-US");
  let first = runFirst, last = runLast, dragFrom = null, drawing = false;

  function sums(deltas) {
    let total = 0;
    return deltas.map((delta) => (total += delta));
  }

  function countUpTo(sorted, value) {
    let low = 0, high = sorted.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (sorted[middle] <= value) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  const bars = new Map();
  for (const lane of data.lanes) {
    lane.steps = sums(lane.stepDeltas);
    lane.starts = sums(lane.startDeltas);
    lane.busyBeforeBar = [0, ...sums(lane.busy)];
    lane.busyBeforeBin = [0, ...sums(Array.from(atob(lane.shares), (share) => share.charCodeAt(0) / 255))];
    lane.colour = colour(chart.querySelector(`.pipe-${lane.pipe}`), "--pipe");
    lane.steps.forEach((step, index) => bars.set(step, [lane, index]));
  }
  const cores = Array.from(chart.querySelectorAll(".core"), (row) => ({
    row,
    canvas: row.querySelector("canvas"),
    name: row.querySelector("b").textContent,
    lanes: data.lanes.filter((lane) => lane.core === Number(row.dataset.core)),
    pins: data.pins.filter((pin) => pin.core === Number(row.dataset.core)),
  }));

  const isExact = (from, to) => data.stretches.some(([begins, ends]) => begins <= from && to <= ends);
  const plotBox = () => ruler.getBoundingClientRect();
  const cycleAt = (event) => first + ((event.clientX - plotBox().left) / plotBox().width) * (last - first);

  function busyBefore(lane, cycle, exact) {
    if (exact) {
      const index = countUpTo(lane.starts, cycle) - 1;
      return index < 0 ? 0 : lane.busyBeforeBar[index] + Math.min(cycle - lane.starts[index], lane.busy[index]);
    }
    const before = lane.busyBeforeBin, binCycles = (runLast - runFirst) / (before.length - 1);
    const position = (cycle - runFirst) / binCycles, bin = Math.min(Math.floor(position), before.length - 2);
    return (before[bin] + (position - bin) * (before[bin + 1] - before[bin])) * binCycles;
  }

  function share(lane, from, to) {
    [from, to] = [Math.max(from, runFirst), Math.min(to, runLast)];
    const exact = isExact(from, to);
    return to > from ? (busyBefore(lane, to, exact) - busyBefore(lane, from, exact)) / (to - from) : 0;
  }

  // Single bars where they are few enough to tell apart; else a column for each pixel, as high as the pipe is busy.
  function drawLane(pen, lane, top, height, width) {
    const scale = width / (last - first);
    const [from, to] = [Math.max(countUpTo(lane.starts, first) - 1, 0), countUpTo(lane.starts, last)];
    pen.fillStyle = lane.colour;
    if (!isExact(first, last) || to - from > width / 2) {
      for (let x = 0; x < width; x++) {
        const busy = share(lane, first + x / scale, first + (x + 1) / scale);
        const filled = busy > 1e-9 ? Math.max(busy * height, 1) : 0;
        pen.fillRect(x, top + height - filled, 1, filled);
      }
      return;
    }
    for (let index = from; index < to; index++) {
      const left = Math.max((lane.starts[index] - first) * scale, -2);
      const length = Math.min((lane.starts[index] + lane.busy[index] - first) * scale, width + 2) - left;
      pen.fillStyle = lane.colour;
      if (height > 12) pen.fillRect(left + length, top + height - 1, Math.min(lane.latency[index] * scale, 2 * width), 1);
      if (length <= 0) continue;
      pen.fillRect(left, top, Math.max(length - (length > 3 ? 1 : 0), 0.8), height);
      const name = data.sites[lane.sites[index]][0];
      if (height > 12 && length > LABEL_PX && pen.measureText(name).width + 10 < length) {
        pen.fillStyle = lane.pipe === "MTE1" ? "white" : "black";
        pen.fillText(name, left + 5, top + height / 2 + 0.5);
      }
    }
  }

  function drawCore({ canvas, lanes, pins }, ticks) {
    const { width, height } = canvas.getBoundingClientRect(), x = (cycle) => ((cycle - first) / (last - first)) * width;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d"), pitch = height / lanes.length;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${getComputedStyle(chart).fontFamily}`;
    pen.textBaseline = "middle";
    pen.fillStyle = colour(chart, "--card");
    for (const tick of ticks) pen.fillRect(Math.round(x(tick)), 0, 1, height);
    lanes.forEach((lane, position) => drawLane(pen, lane, (position + 0.075) * pitch, 0.85 * pitch, width));
    for (const pin of pins) {
      pen.fillStyle = toneOf(pin);
      pen.fillRect(x(pin.cycle) - 1, 0, 2, height);
    }
  }

  function roundCycles() {
    const rough = Math.max(((last - first) * 110) / plotBox().width, 1), power = 10 ** Math.floor(Math.log10(rough));
    const spacing = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= rough), ticks = [];
    for (let tick = Math.ceil(first / spacing) * spacing; tick < last; tick += spacing) ticks.push(tick);
    return ticks;
  }

  function draw() {
    drawing = false;
    if (!plotBox().width) return;
    const ticks = roundCycles();
    ruler.replaceChildren(...ticks.filter((tick) => tick < last - (last - first) / 16).map((tick) => {
      const label = document.createElement("span");
      label.textContent = number(tick);
      label.style.left = `${((tick - first) / (last - first)) * 100}%`;
      return label;
    }));
    const micros = ((last - first) / data.clockMhz).toLocaleString("en-US", { maximumSignificantDigits: 3 });
    readout.textContent = `cycles ${number(first)} to ${number(last)} (${micros} µs)`;
    const visible = list.getBoundingClientRect();
    for (const core of cores) {
      const box = core.row.getBoundingClientRect();
      if (box.bottom >= visible.top && box.top <= visible.bottom) drawCore(core, ticks);
    }
  }

  function redraw() {
    if (!drawing) requestAnimationFrame(draw);
    drawing = true;
  }

  function show(from, to) {
    const span = Math.min(Math.max(to - from, SHORTEST_CYCLES), runLast - runFirst);
    first = Math.min(Math.max((from + to - span) / 2, runFirst), runLast - span);
    last = Math.min(first + span, runLast);
    tooltip.hidden = true;
    redraw();
  }

  const zoom = (factor, at = (first + last) / 2) => show(at - (at - first) * factor, at + (last - at) * factor);
  const pan = (part) => show(first + (last - first) * part, last + (last - first) * part);

  function showAround(core, cycle) {
    const distances = core.lanes.flatMap((lane) => lane.starts.map((start) => Math.abs(start - cycle)));
    const reach = distances.sort((a, b) => a - b)[Math.min(BARS_AROUND_A_PIN, distances.length - 1)] || Infinity;
    const [begins, ends] = data.stretches.find(([from, to]) => from <= cycle && cycle <= to) ?? data.range;
    core.row.classList.add("open");
    show(Math.max(cycle - 1.2 * reach, begins), Math.min(cycle + 1.2 * reach, ends));
  }

  function describeBar(core, lane, index) {
    const [op, place, call] = data.sites[lane.sites[index]], step = lane.steps[index], start = lane.starts[index];
    const lines = [
      `${op}  ${lane.texts[index] ?? (call === op ? "" : `(${call})`)}`,
      `step ${number(step)} · ${place} · ${core.name} ${lane.pipe}`,
      `holds ${lane.pipe} from cycle ${number(start)} for ${number(lane.busy[index])}; done at ${number(start + lane.busy[index] + lane.latency[index])}`,
    ];
    if (lane.stepsSinceCause[index]) {
      const cause = step - lane.stepsSinceCause[index], [other, at] = bars.get(cause) ?? [];
      lines.push(`Waited for step ${number(cause)}${other ? ` (${data.sites[other.sites[at]][0]} on ${other.pipe})` : ""}`);
    }
    return lines.join("\n");
  }

  function describe(core, event) {
    const box = core.canvas.getBoundingClientRect(), cycle = cycleAt(event), reach = (REACH_PX * (last - first)) / box.width;
    const lane = core.lanes[Math.floor(((event.clientY - box.top) / box.height) * core.lanes.length)];
    if (!lane) return "";
    const pins = core.pins.filter((pin) => Math.abs(pin.cycle - cycle) <= reach).map((pin) => `\n⚑ ${pin.label}`).join("");
    if (!isExact(cycle, cycle)) {
      const busy = Math.round(100 * share(lane, cycle - reach, cycle + reach));
      return `${core.name} ${lane.pipe}\nbusy ${busy}% around cycle ${number(cycle)}${pins}`;
    }
    const next = countUpTo(lane.starts, cycle);
    const distance = (index) => Math.max(lane.starts[index] - cycle, cycle - lane.starts[index] - lane.busy[index], 0);
    const [nearest] = [next - 1, next].filter((index) => distance(index) <= reach).sort((a, b) => distance(a) - distance(b));
    const idle = `${core.name} ${lane.pipe}\nidle at cycle ${number(cycle)}`;
    return (nearest === undefined ? idle : describeBar(core, lane, nearest)) + pins;
  }

  function onPointerMove(core, event) {
    if (dragFrom) {
      const left = Math.max(Math.min(dragFrom.clientX, event.clientX), plotBox().left);
      const right = Math.min(Math.max(dragFrom.clientX, event.clientX), plotBox().right);
      Object.assign(band.style, { left: `${left - chart.getBoundingClientRect().left}px`, width: `${right - left}px` });
    }
    band.hidden = !dragFrom;
    tooltip.textContent = dragFrom ? "" : describe(core, event);
    tooltip.hidden = !tooltip.textContent;
    const fitsBelow = event.clientY + 24 + tooltip.offsetHeight < innerHeight;
    tooltip.style.left = "0";
    tooltip.style.left = `${Math.max(Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 24), 0)}px`;
    tooltip.style.top = `${event.clientY + (fitsBelow ? 18 : -10 - tooltip.offsetHeight)}px`;
  }

  function onPointerUp(event) {
    if (dragFrom && Math.abs(event.clientX - dragFrom.clientX) > REACH_PX) {
      const ends = [cycleAt(dragFrom), cycleAt(event)];
      show(Math.max(Math.min(...ends), first), Math.min(Math.max(...ends), last));
    }
    endDrag();
  }

  function endDrag() {
    dragFrom = null;
    band.hidden = true;
  }

  function onWheel(event) {
    const zooms = event.ctrlKey || event.metaKey, pans = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (zooms) zoom(Math.exp(Math.max(-0.5, Math.min(0.5, event.deltaY / 100))), cycleAt(event));
    else if (pans) pan((event.deltaX || event.deltaY) / plotBox().width);
    if (zooms || pans) event.preventDefault();
  }

  for (const core of cores) {
    core.row.querySelector("button").onclick = () => {
      core.row.classList.toggle("open");
      redraw();
    };
    core.canvas.onpointerdown = (event) => {
      if (event.button) return;
      dragFrom = event;
      core.canvas.setPointerCapture(event.pointerId);
    };
    core.canvas.onpointermove = (event) => onPointerMove(core, event);
    core.canvas.onpointerup = onPointerUp;
    core.canvas.onpointercancel = endDrag;
    core.canvas.onpointerleave = () => (tooltip.hidden = true);
    core.canvas.ondblclick = () => show(runFirst, runLast);
    core.canvas.addEventListener("wheel", onWheel, { passive: false });
  }
  const keys = {
    "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2), "0": () => show(runFirst, runLast),
    ArrowLeft: () => pan(-0.2), ArrowRight: () => pan(0.2),
  };
  list.onkeydown = (event) => !event.ctrlKey && !event.metaKey && keys[event.key]?.();
  list.onscroll = redraw;
  for (const button of chart.querySelectorAll("[data-zoom]")) button.onclick = () => zoom(Number(button.dataset.zoom));
  chart.querySelector("[data-whole]").onclick = keys["0"];
  chart.querySelector("[data-exact]")?.addEventListener("click", () => {
    const middles = data.stretches.map(([begins, ends]) => (begins + ends) / 2);
    const next = middles.find((middle) => middle > last) ?? middles[0];
    showAround(cores.find((core) => core.row.classList.contains("open")) ?? cores[0], next);
  });
  for (const button of document.querySelectorAll("[data-show]")) {
    const pin = data.pins.find((each) => each.anchor === button.dataset.show);
    button.hidden = !pin;
    button.onclick = () => {
      const core = cores.find((each) => each.pins.includes(pin));
      showAround(core, pin.cycle);
      list.scrollTop += core.row.getBoundingClientRect().top - list.getBoundingClientRect().top;
      chart.scrollIntoView({ behavior: "smooth" });
    };
  }
  chart.classList.add("scripted");
  new ResizeObserver(redraw).observe(list);
  draw();
})();
