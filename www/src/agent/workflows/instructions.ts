/** The system prompts of the templates and of a draft. The scripted model knows its part by them. */
export const INSTRUCTIONS = {
  classify: "Say whether the message is about billing.",
  reply: "Write a short, friendly reply to the customer.",
  write: "Write one slogan. Follow the notes, if there are any.",
  review: "Score the slogan from 1 to 10, and say how to improve it.",
  french: "Translate into French.",
  german: "Translate into German.",
  draft: "Write the workflow that the user describes.",
};
