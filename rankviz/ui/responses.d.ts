// Generated from explore/responses.py by `python -m tests.support.declarations`. Do not edit.

interface AgeWords {
  caption: string;
  label: string;
  text: string;
}

interface Album {
  name: string;
  path: string;
  photos: number;
  sorted: number;
  skipped: number;
  absent: number;
}

interface AllMarks {
  version: string;
  marks: Record<string, -1 | 0 | 1>;
}

interface Alone {
  source: "labels" | "start" | "words";
  name: string;
}

interface BlendPart {
  name: string;
  weight: number;
}

interface Comparison {
  summary: string;
  figure: Figure;
}

interface Draft {
  name: string;
  low_name: string;
  high_name: string;
  parts: BlendPart[];
  step: number;
  empty: boolean;
  open_end: "high" | "low" | null;
  problem: string | null;
  low: Example[];
  high: Example[];
  words: Words;
  extras: Extra[];
  answers: number;
  left_out: string;
  remark: string;
  alone: Alone[];
  preset: string | null;
  showcase: boolean;
  figures: string;
  unit: string | null;
  trust: string;
  view: "faces" | "photo";
  face: "highest" | "lowest" | "main";
  chosen_faces: Record<string, number>;
  face_names: FaceNames;
  save_as: string;
  can_undo: boolean;
  can_redo: boolean;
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

interface Encoder {
  name: string;
  usual: string;
  shown: boolean;
  has_text: boolean;
}

interface Example {
  id: string;
  name: string;
  face: number | null;
  counts: boolean;
}

interface Export {
  kind: string;
  notes: string[];
  token: string;
  running: boolean;
  finished: boolean;
  error: string | null;
  status: Status;
  download: string | null;
  written: number;
  problem_count: number;
  problems: [string, string][];
  plan: SidecarPlan | null;
}

interface ExportCount {
  count: number;
  notes: string[];
  faceless: number;
  star_cuts: number[];
  has_ages: boolean;
}

interface Extra {
  kind: string;
  index: number;
  text: string;
}

interface FaceNames {
  lowest: string;
  highest: string;
}

interface FilterChoices {
  folders: [string, string][];
  dates: [string, string] | null;
  stars: number[];
  rated_by_user: boolean;
  keywords: string[];
  people: string[];
}

interface Folder {
  name: string;
  path: string;
}

interface FolderListing {
  path: string;
  parent: string | null;
  folders: Folder[];
}

interface Hosted {
  note: string;
  has_album: boolean;
  on_shared_album: boolean;
}

interface JobReport {
  running: boolean;
  error: string | null;
  status: Status;
}

interface MarkChange {
  since: string;
  marks: Record<string, -1 | 0 | 1>;
}

interface MarkStep {
  photo: MarkedFile;
  count: number;
  spared: number;
  axis_step: number;
}

interface MarkedFile {
  file: string;
  id: string | null;
}

interface MarksState {
  version: string;
  change: MarkChange | null;
  undo: MarkStep | null;
}

interface Narrowing {
  picks: Picks;
  person: Person | null;
  seeks_faces: boolean;
  seeks_junk: boolean;
  junk: Record<string, number>;
  to_reject: number;
  wanted: WantedFilter;
  caption: string;
  near_misses: NearMiss[];
  filtering: boolean;
  axis_name: string | null;
  passing: number;
  undated: number;
  stack: boolean;
  folded: boolean;
  marks_pending: boolean;
  problem: string | null;
}

interface NearMiss {
  id: string;
  name: string;
  strictness: number;
}

interface NewDrop {
  drop: string;
  suffixes: string[];
  otherwise: string;
}

interface People {
  offered: Person[];
  searched: boolean;
}

interface Person {
  name: string;
  faces: [string, number][];
  photos: number;
}

interface Photo {
  id: string;
  file: string;
  name: string;
  face: number | null;
  position: number | null;
  percentile: number | null;
  estimate: number | null;
  age?: AgeWords;
  stack?: number;
}

interface Picks {
  best: number;
  variety: number;
  most: number;
  shown: boolean;
  by_hand: boolean;
  orders: [number, number][];
}

interface Pinned {
  name: string;
  low_name: string;
  high_name: string;
  title: string;
  strip: SheetTile[];
  footer: string;
  problem: string;
}

interface PlacedPhoto {
  id: string;
  file: string;
  name: string;
  face: number | null;
  position: number;
  percentile: number | null;
  estimate: number | null;
  age?: AgeWords;
  stack?: number;
}

interface Preset {
  name: string;
  title: string;
  about: string;
}

interface Reason {
  name: string;
  weight: number;
  percentile: number | null;
}

interface Refining {
  pair: Photo[];
  can_undo: boolean;
}

interface SheetTile {
  id: string | null;
  face: number | null;
  percentile: number;
  caption: string;
  has_lower: boolean;
  has_higher: boolean;
}

interface SidecarChange {
  name: string;
  before: number | null;
  after: number | null;
  action: "create" | "keep" | "same" | "unreadable" | "update";
  reason: string;
}

interface SidecarPlan {
  counts: Record<string, number>;
  changes: SidecarChange[];
}

interface Skipped {
  files: SkippedFile[];
  more: number;
  absent_bytes: number;
}

interface SkippedFile {
  name: string;
  reason: string;
}

interface State {
  album: Album | null;
  narrowing: Narrowing | null;
  order: string;
  revision: number;
  count: number;
  files: number;
  faceless: number;
  ranked: boolean;
  lack: string;
  strip: PlacedPhoto[];
  sheet: Pinned[];
  sheet_tiles: number;
  sheet_footer: boolean;
  job: JobReport | null;
  export: Export | null;
  notice: string | null;
  awaiting: ("filter" | "prompts")[];
  marks: MarksState;
  encoder: Encoder;
  draft: Draft;
  refining: Refining | null;
  recent: Folder[];
  dropped: Drop[];
  forgettings: number;
  saved: string[];
  presets: Preset[];
  upload_limit: number;
  hosted?: Hosted;
  outcome?: string;
}

interface Status {
  stage: string;
  done: number;
  total: number;
  unit: string;
  rate: number | null;
  seconds_left: number | null;
}

interface Stored {
  sizes: [string, number][];
  albums: StoredAlbum[];
}

interface StoredAlbum {
  name: string;
  path: string;
  photos: number;
  dropped: boolean;
  examples: boolean;
  in_reach: boolean;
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
  faces: [string, number][];
  mark: "kept" | "not-rejected" | "rejected" | "unmarked" | null;
  axis: string;
  between: [number, number];
  junk: "blurred" | "copies" | "dark" | "documents" | "screenshots" | null;
}

interface Words {
  low: string;
  high: string;
}

interface Queries {
  axis: unknown;
  clear_browser_cache: unknown;
  comparison: Comparison;
  date: string;
  distribution: Figure;
  exported: unknown;
  [route: `faces/${string}`]: [number, number, number, number][];
  filter_choices: FilterChoices;
  folders: FolderListing;
  [route: `full_size/${string}`]: unknown;
  [route: `large/${string}`]: unknown;
  locate: Photo | null;
  marks: AllMarks;
  people: People;
  photos: PlacedPhoto[];
  poll: State;
  position: PlacedPhoto | null;
  sheet: unknown;
  [route: `similar/${string}`]: Photo[];
  skipped: Skipped;
  stack: PlacedPhoto[];
  state: State;
  storage: Stored;
  suggestions: Words[];
  [route: `their_face/${string}`]: [string, number];
  [route: `thumbnail/${string}`]: unknown;
  warm_up: null;
  [route: `why/${string}`]: Reason[];
}

interface Answers {
  begin_drop: NewDrop;
  count_export: ExportCount;
  find_faces: [number, number, number, number][];
  person_question: [string, number] | null;
  positions: Record<string, number>;
}
