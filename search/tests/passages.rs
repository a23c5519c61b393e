use agentfold_search::split;

/// Each passage as its headings and its body.
fn passages(text: &str) -> Vec<Vec<&str>> {
    let parts = |passage: agentfold_search::Passage| passage.headings.into_iter().chain([passage.body]);
    split(text).into_iter().map(|passage| parts(passage).map(|range| &text[range]).collect()).collect()
}

fn bodies(text: &str) -> Vec<&str> {
    split(text).into_iter().map(|passage| &text[passage.body]).collect()
}

fn sentences(count: usize, seed: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut word = || (0..random.usize(2..9)).map(|_| random.lowercase()).collect::<String>();
    (0..count).map(|_| (0..12).map(|_| word()).collect::<Vec<_>>().join(" ") + ".").collect()
}

#[test]
fn a_passage_keeps_the_headings_that_it_stands_under() {
    let text =
        "Intro\n# Billing\n\n## Refunds\nIn a week.\n### Cards\nSlower.\n## Taxes\nIncluded.\n# Empty\n";
    let expected = [
        vec!["Intro"],
        vec!["# Billing", "## Refunds", "In a week."],
        vec!["# Billing", "## Refunds", "### Cards", "Slower."],
        vec!["# Billing", "## Taxes", "Included."],
        vec!["# Empty"],
    ];
    assert_eq!(passages(text), expected);
}

#[test]
fn an_underlined_line_is_a_heading() {
    let text = "Billing\n=======\n\nRefunds\n---\nIn a week.";
    assert_eq!(passages(text), [["Billing\n=======", "Refunds\n---", "In a week."]]);
}

#[test]
fn what_only_looks_like_a_heading_is_text() {
    let texts = [
        "Run:\n```sh\n# comment\n\n~~~\n# more\n```\nDone",
        "---\ntitle: Help\n# note\n---\nText",
        "+++\n# note\n+++\nText",
        "1. ```sh\n   # comment\n   ```",
        "One\n\n---\n\nTwo",
        "Text\n#hashtag\n    # indented\n####### seven",
    ];
    for text in texts {
        assert_eq!(passages(text), [[text]]);
    }
}

#[test]
fn a_long_section_is_cut_at_its_strongest_breaks() {
    let all = sentences(120, 1);
    let paragraphs: Vec<String> = all.chunks(5).map(|chunk| chunk.join(" ")).collect();
    let by_paragraphs = paragraphs.join("\n\n");
    assert_eq!(bodies(&by_paragraphs).join("\n\n"), by_paragraphs);

    for text in [all.join(" "), all.join(" ").replace("e ", "e\n"), "这是一个句子，它不长。".repeat(200)]
    {
        let bodies = bodies(&text);
        assert!(bodies.len() > 3);
        assert!(bodies.iter().all(|body| body.ends_with(['.', '。'])));
    }
}

#[test]
fn a_code_block_that_fits_stays_whole() {
    let code = format!("```\n{}\n```", sentences(10, 2).join("\n\n"));
    let text = [sentences(12, 3).join(" "), code.clone(), sentences(12, 4).join(" ")].join("\n\n");
    assert!(bodies(&text).iter().any(|body| body.contains(&code)));
}

#[test]
fn an_edit_leaves_most_passages_as_they_were() {
    for seed in 0..20 {
        let text = sentences(600, seed).join(" ");
        let edited = format!("{} {text}", sentences(4, 99).join(" "));
        let (before, after) = (bodies(&text), bodies(&edited));
        let new = after.iter().filter(|body| !before.contains(body)).count();
        assert!(new * 4 < after.len(), "seed {seed}: {new} of {}", after.len());
    }
}

#[test]
fn any_text_is_split_with_no_letter_lost_and_no_passage_too_long() {
    let pieces =
        ["\n", "\n\n", "# ", "### ", "```", "---", "==", " ", "a", "word. ", "字", "😀", "\u{a0}", "k:"];
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = String::new();
        for _ in 0..random.usize(..60) {
            let times = if random.u8(..12) == 0 { random.usize(..2000) } else { 1 };
            text += &random.choice(pieces).unwrap().repeat(times);
        }

        let mut is_covered = vec![false; text.len()];
        for passage in split(&text) {
            let letters = text[passage.body.clone()].chars().count();
            assert!((1..=1500).contains(&letters), "seed {seed}: {letters}");
            for range in passage.headings.into_iter().chain([passage.body]) {
                is_covered[range].fill(true);
            }
        }
        let lost = text.char_indices().find(|&(at, letter)| !is_covered[at] && !letter.is_whitespace());
        assert_eq!(lost, None, "seed {seed}");
    }
}
