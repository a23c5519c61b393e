//! Which words find which, with no language given unless a test says so. The sentences are synthetic.

mod support;

use agentfold_search::{Analyzer, Query};

/// The places in `texts` of those that `query` finds, from the best down.
fn found_in(language: &str, texts: &[&str], query: &str) -> Vec<u32> {
    let passages: Vec<_> = (0..).zip(texts).map(|(document, &text)| (document, text, &[][..])).collect();
    let index = support::index_of(language, &passages);
    let (terms, visible) = (Analyzer::new(language).query_terms(query), vec![1; texts.len()]);
    let query = Query { terms: &terms, vector: None, is_by_both: false, visible: &visible, limit: 10 };
    index.search(&query).iter().map(|hit| hit.document).collect()
}

fn finds(text: &str, query: &str) -> bool {
    found_in("", &[text], query) == [0]
}

#[test]
fn a_word_is_found_in_its_other_forms() {
    let pairs = [
        ("We are running late", "runs"),
        ("Die Rechnungen kommen monatlich", "Rechnung"),
        ("Я читаю книгу", "книги"),
        ("Мы живём в доме", "дом"),
        ("Kitaplarımızı aldık", "kitap"),
        ("Ürünün iadesi ücretsiz", "iade"),
        ("Kolay iade", "iadesi"),
        ("Asun Helsingissä", "Helsinki"),
        ("قرأت الكتاب", "كتاب"),
        ("קראתי את הספר", "ספר"),
        ("मैंने किताबें पढ़ीं", "किताब"),
        ("고양이가 잔다", "고양이"),
    ];
    for (text, query) in pairs {
        assert!(finds(text, query), "{query} in {text}");
    }
}

#[test]
fn text_without_spaces_is_found_by_its_words_and_other_text_is_not() {
    let cases = [
        (["我们的退款政策很简单", "今天天气晴朗"], "怎么退款"),
        (["我有一只猫", "今天天气晴朗"], "猫"),
        (["パスワードを忘れました", "メールが届きません"], "パスワード"),
        (["ลูกค้าสามารถขอคืนเงินได้", "วันนี้อากาศดีมาก"], "คืนเงิน"),
        (["新款iPhone发布了", "今天天气晴朗"], "iphone"),
        (["I love 🍕", "I love 🍣"], "🍕"),
        (["I ❤️ ☕", "I love 🍣"], "❤️"),
    ];
    for (texts, query) in cases {
        assert_eq!(found_in("", &texts, query), [0], "{query}");
    }
}

#[test]
fn case_accents_unicode_forms_and_colours_do_not_matter() {
    let pairs = [
        ("Le café", "CAFE"),
        ("Le cafe\u{301}", "café"),
        ("Die Straße", "STRASSE"),
        ("İSTANBUL", "istanbul"),
        ("ISPARTA", "ısparta"),
        ("ΚΌΣΜΟΣ", "κοσμος"),
        ("Ｗｉｄｅ１", "wide1"),
        ("ﾊﾟｽﾜｰﾄﾞ", "パスワード"),
        ("An of\u{fb01}ce", "office"),
        ("Zah\u{ad}lung", "Zahlung"),
        ("Đường phố", "duong"),
        ("buenos dias", "días"),
        ("Les fêtes", "fetes"),
        ("mẹ tôi", "me"),
        ("le 2ème", "2eme"),
        ("كتاب", "کتاب"),
        ("\u{1b}[1;32mParcels\u{1b}[0m \u{1b}", "parcel"),
    ];
    for (text, query) in pairs {
        assert!(finds(text, query), "{query} in {text}");
    }
}

#[test]
fn words_that_only_look_alike_are_not_found() {
    for (text, query) in [("passport", "password"), ("category", "cat"), ("error40412", "error40413")] {
        assert!(!finds(text, query), "{query} in {text}");
    }
}

#[test]
fn the_closer_form_ranks_first() {
    assert_eq!(found_in("", &["interest", "internet"], "internet"), [1, 0]);
    assert_eq!(found_in("", &["má", "ma"], "ma"), [1, 0]);
}

#[test]
fn a_stop_word_counts_only_in_a_query_that_has_nothing_else() {
    let texts = ["To be or not to be", "The refund"];
    assert_eq!(found_in("", &texts, "How to get a refund?"), [1]);
    assert_eq!(found_in("", &texts, "to be"), [0]);
}

#[test]
fn a_stop_word_counts_where_it_is_written_as_a_name() {
    let cases = [
        (["Take vitamin C", "Take vitamin D"], "vitamin d"),
        (["The HR desk", "The IT desk"], "IT desk"),
        (["Bob likes tea", "Will likes tea"], "What does Will like?"),
    ];
    for (texts, query) in cases {
        assert_eq!(found_in("", &texts, query), [1, 0], "{query}");
    }
    for query in ["Will it rain? It may. I'd say rain", "WILL IT RAIN", "Can I see rain"] {
        assert_eq!(found_in("", &["Will it, I'd ask", "rain"], query), [1], "{query}");
    }
}

#[test]
fn a_language_adds_its_own_stems() {
    assert_eq!(found_in("", &["Evlerde"], "ev"), []);
    assert_eq!(found_in("tr", &["Evlerde"], "ev"), [0]);
    assert_eq!(found_in("de", &["Häuser"], "Haus"), [0]);
}
