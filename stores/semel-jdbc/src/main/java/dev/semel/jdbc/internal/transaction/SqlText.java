package dev.semel.jdbc.internal.transaction;

import java.util.List;
import java.util.regex.Pattern;

/** Tells from its text that SQL cannot end a transaction on any supported server. */
final class SqlText {
    /** The functions and triggers that such a statement runs may not commit or roll back either. */
    private static final List<String> QUERIES_AND_WRITES =
            List.of("select", "insert", "update", "delete", "with", "merge", "replace", "values");

    private static final Pattern ROLLBACK = Pattern.compile(
            "\\s*+(rollback|abort)(\\s++(work|transaction))?(\\s++and(\\s++no)?\\s++chain)?\\s*+(;|$)",
            Pattern.CASE_INSENSITIVE);

    private SqlText() {}

    /** Returns whether the first statement plainly rolls back the whole transaction. It errs only toward false. */
    static boolean rollsBack(String sql) {
        return ROLLBACK.matcher(sql).lookingAt();
    }

    /**
     * Returns whether every statement is a query or a write of rows. It takes each semicolon for the end of a statement,
     * also one in a literal, so it errs only toward false.
     */
    static boolean staysInTransaction(String sql) {
        int start = 0;
        do {
            if (!startsQueryOrWrite(sql, start)) {
                return false;
            }
            start = sql.indexOf(';', start) + 1;
        } while (start > 0);
        return true;
    }

    private static boolean startsQueryOrWrite(String sql, int start) {
        int at = start;
        while (at < sql.length()) {
            char next = sql.charAt(at);
            if (next <= ' ' || next == '(') {
                at++;
            } else if (isPlainComment(sql, at)) {
                at = sql.indexOf("*/", at + 2) + 2;
            } else {
                return startsWithKeyword(sql, at);
            }
        }
        return true;
    }

    /** Some servers run a comment that has an exclamation mark at its start, and others nest comments. */
    private static boolean isPlainComment(String sql, int at) {
        if (!sql.startsWith("/*", at) || sql.startsWith("!", at + 2) || sql.startsWith("M!", at + 2)) {
            return false;
        }
        int end = sql.indexOf("*/", at + 2);
        return end >= 0 && sql.lastIndexOf("/*", end) == at;
    }

    private static boolean startsWithKeyword(String sql, int at) {
        for (String keyword : QUERIES_AND_WRITES) {
            int end = at + keyword.length();
            // A longer word could be the label of a compound statement.
            if (sql.regionMatches(true, at, keyword, 0, keyword.length())
                    && end < sql.length()
                    && (sql.charAt(end) <= ' ' || sql.charAt(end) == '(')) {
                return true;
            }
        }
        return false;
    }
}
