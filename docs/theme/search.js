// The search reads a leading hyphen as "leave out". Here `--max-pages` means "all of these words".
const post = Worker.prototype.postMessage;
Worker.prototype.postMessage = function (message, ...rest) {
  if (typeof message?.data === "string") {
    const words = flag => ` "${flag.replaceAll("-", " ").trim()}"`;
    message = { ...message, data: message.data.replace(/(^|\s)--\w[\w-]*/g, words) };
  }
  return post.call(this, message, ...rest);
};
