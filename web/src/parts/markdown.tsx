import ReactMarkdown, { type Components } from "react-markdown";
import gfm from "remark-gfm";

const components: Components = {
  // An image's address can carry data out with no click, so an image is only ever named.
  img: ({ alt, src }) => <span className="tag">image not loaded: {alt || String(src)}</span>,
  a: ({ href = "", children }) =>
    /^https?:\/\//i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  h1: "h3",
  h2: "h3",
};

/** A model's Markdown. HTML in it is shown as text. */
export default function Markdown({ text }: { text: string }) {
  return (
    <div className="prose">
      <ReactMarkdown remarkPlugins={[gfm]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
