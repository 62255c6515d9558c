// The JSON that the server gives Explore. This is the page's only description of it.

type End = "low" | "high";
/** "order" for the ranked photos, "files" for file order, or "faceless" for those set apart. */
type Group = "order" | "files" | "faceless";
type Mark = -1 | 0 | 1;
/** By file. */
type Marks = Record<string, Mark>;

interface State {
  album: Album | null;
  narrowing: Narrowing | null;
  /** Changes whenever the order does. */
  order: string;
  revision: number;
  count: number;
  files: number;
  faceless: number;
  ranked: boolean;
  strip: PlacedPhoto[];
  sheet: Pinned[];
  job: { running: boolean; error: string | null; status: JobStatus } | null;
  export: Export | null;
  notice: string | null;
  marks: { version: string; change: { since: string; marks: Marks } | null; undo: MarkStep | null };
  encoder: { name: string; usual: string; shown: boolean; has_text: boolean };
  draft: Draft;
  refining: { pair: Photo[]; can_undo: boolean } | null;
  recent: Folder[];
  dropped: Drop[];
  forgettings: number;
  saved: string[];
  presets: { name: string; title: string; provenance: string }[];
  upload_limit: number;
  /** Only for a visitor. */
  hosted?: { note: string; has_album: boolean; on_shared_album: boolean };
  /** Only in the answer to forgetting. */
  outcome?: string;
}

interface Photo {
  /** Names its content. */
  id: string;
  /** Names its file. */
  file: string;
  name: string;
  face: number | null;
  position: number | null;
  percentile: number | null;
  estimate: number | null;
  /** How many frames its stack holds. */
  stack?: number;
}

/** One from a window on the order, or from the strip. */
interface PlacedPhoto extends Photo {
  position: number;
}

interface Folder {
  name: string;
  path: string;
}

interface Album extends Folder {
  photos: number;
  sorted: number;
  skipped: number;
  videos: number;
}

interface AxisNames {
  name: string;
  low_name: string;
  high_name: string;
}

interface Pinned extends AxisNames {
  strip: Photo[];
}

interface Example {
  id: string;
  name: string;
  face: number | null;
  counts: boolean;
}

interface Draft extends AxisNames {
  step: number;
  empty: boolean;
  open_end: End | null;
  problem: string | null;
  low: Example[];
  high: Example[];
  words: Record<End, string>;
  extras: { kind: string; index: number; text: string }[];
  answers: number;
  left_out: string;
  remark: string;
  alone: { source: string; name: string }[];
  preset: string | null;
  provenance: string | null;
  unit: string | null;
  trust: string;
  view: "photo" | "faces";
  face: string;
  chosen_faces: Record<string, number>;
  face_names: { lowest: string; highest: string };
  save_as: string;
  can_undo: boolean;
  can_redo: boolean;
}

interface WantedFilter {
  text: string;
  like: string | null;
  strictness: number;
  folder: string;
  since: string;
  until: string;
  min_stars: number;
  keyword: string;
  person: string;
  mark: "kept" | "rejected" | "unmarked" | "not-rejected" | null;
  axis: string;
  between: number[];
}

interface Narrowing {
  wanted: WantedFilter;
  filtering: boolean;
  axis_name: string | null;
  passing: number;
  stack: boolean;
  folded: boolean;
  marks_pending: boolean;
  problem: string | null;
}

interface MarkStep {
  photo: { file: string; id: string | null };
  count: number;
  spared: number;
  axis_step: number;
}

interface JobStatus {
  stage: string;
  done: number;
  total: number;
  unit: string;
  rate: number | null;
  seconds_left: number | null;
}

interface Drop {
  name: string;
  expected: number;
  arrived: number;
  refused: number;
  missing: number;
  has_photos: boolean;
  ended: boolean;
}

interface Export {
  kind: string;
  notes: string[];
  token: string;
  running: boolean;
  finished: boolean;
  error: string | null;
  status: JobStatus;
  download: string | null;
  written: number;
  problem_count: number;
  problems: [name: string, reason: string][];
  plan: { counts: Record<string, number>; changes: SidecarChange[] } | null;
}

interface SidecarChange {
  name: string;
  before: number | null;
  after: number | null;
  action: "create" | "update" | "keep" | "same" | "unreadable";
  reason: string;
}

interface Skipped {
  files: { name: string; reason: string }[];
  more: number;
  videos: number;
}

interface StoredAlbum extends Folder {
  photos: number;
  dropped: boolean;
  examples: boolean;
  in_reach: boolean;
}

interface FilterChoices {
  folders: [value: string, name: string][];
  dates: [first: string, last: string] | null;
  stars: number[];
  rated_by_user: boolean;
  keywords: string[];
  people: string[];
}

/** Plotly's own format. */
interface Figure {
  data: object[];
  layout: { font?: object; xaxis: { gridcolor?: string }; yaxis: { gridcolor?: string } };
}

/** What each query answers. */
interface Queries {
  photos: PlacedPhoto[];
  position: PlacedPhoto | null;
  locate: Photo | null;
  stack: PlacedPhoto[];
  [route: `similar/${string}`]: Photo[];
  [route: `faces/${string}`]: [left: number, top: number, right: number, bottom: number][];
  marks: { version: string; marks: Marks };
  folders: { path: string; parent: string | null; folders: Folder[] };
  skipped: Skipped;
  storage: { sizes: [name: string, bytes: number][]; albums: StoredAlbum[] };
  filter_choices: FilterChoices;
  suggestions: Record<End, string>[];
  distribution: Figure;
  comparison: { summary: string; figure: Figure };
  warm_up: null;
  clear_browser_cache: object;
}

/** The actions with an answer of their own. Every other one answers with the state. */
interface Answers {
  begin_drop: { drop: string; suffixes: string[]; otherwise: string };
  positions: Record<string, number>;
  count_export: { count: number; notes: string[]; faceless: number; star_cuts: number[] };
}
