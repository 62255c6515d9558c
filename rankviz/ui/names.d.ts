// Names for parts of the server's JSON, which responses.d.ts declares.

type End = "low" | "high";
/** "order" for the ranked photos, "files" for file order, or "faceless" for those set apart. */
type Group = "order" | "files" | "faceless";
/** By file. */
type Marks = AllMarks["marks"];
type Mark = Marks[string];

/** Plotly's own format. */
interface Figure {
  data: object[];
  layout: { font?: object; xaxis: { gridcolor?: string }; yaxis: { gridcolor?: string } };
}
