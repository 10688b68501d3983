package dev.semel.http.internal.admission;

import static dev.semel.http.internal.Samples.headers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.testing.Fuzz;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;

class KeyHeaderFuzzTest {
    private static final String[] ITEMS = {
        "",
        "=1",
        "=-123456789012345",
        "=123456789012.123",
        "=\"x\\\"\"",
        "=*a/b:c",
        "=:aGk=:",
        "=?1",
        "=@-1",
        "=%\"%c3%a9\""
    };
    private static final String[] TOKENS = {"\"", "\\", ";", "=", " ", ",", ".", "1", "-", ":", "%", "?", "@", "a", "A"
    };

    @Test
    void theServerReadsAHeaderAsTheStandardsOwnStepsDo() {
        Fuzz.run(15_000, Set.of("bare", "quoted", "refused"), fuzz -> {
            String sound = fuzz.oneIn(5)
                    ? "order-1"
                    : "\"a \\\\b\"" + String.join("", fuzz.list(3, () -> ";p" + fuzz.oneOf(ITEMS)));
            String value = fuzz.mutate(sound, TOKENS).strip();
            Optional<String> expected = (value.startsWith("\"")
                            ? new Item(value).string()
                            : Optional.of(value).filter(bare -> !bare.contains(" ")))
                    .filter(key -> value.length() <= 1024 && !key.isBlank() && key.matches("[ -~]{1,255}"));

            assertThat(read(value)).isEqualTo(expected);
            return expected.isEmpty() ? "refused" : value.startsWith("\"") ? "quoted" : "bare";
        });
    }

    @Test
    void theServerReadsAnyKeyAsTheClientSpeltIt() {
        Fuzz.run(3_000, fuzz -> {
            String key = fuzz.text(" \"\\,;=$~", 4) + "k" + fuzz.text(" \"\\,;=$~", fuzz.oneOf(2, 250));

            assertThat(read(KeyHeader.spell(key))).contains(key);
        });
    }

    private static Optional<String> read(String value) {
        try {
            return KeyHeader.read(headers("Key", value), "Key")
                    .map(key -> Call.of(key).key());
        } catch (ProblemException refusal) {
            assertThat(refusal.problem()).isEqualTo(Problem.KEY_INVALID);
            return Optional.empty();
        }
    }

    /** Reads an Item a character at a time, after RFC 9651, section 4.2. It does not decode parameters' values. */
    private static final class Item {
        private final String text;
        private int at;

        Item(String text) {
            this.text = text;
        }

        Optional<String> string() {
            Optional<String> string = quoted();
            while (string.isPresent() && skip(";")) {
                count(c -> c == ' ');
                if (!parameter()) {
                    return Optional.empty();
                }
            }
            return string.filter(whole -> at == text.length());
        }

        private boolean parameter() {
            if (!next(c -> isLowerCase(c) || c == '*')) {
                return false;
            }
            count(c -> isLowerCase(c) || isDigit(c) || "_-.*".indexOf(c) >= 0);
            return !skip("=") || bareItem();
        }

        private boolean bareItem() {
            if (text.startsWith("\"", at)) {
                return quoted().isPresent();
            }
            if (next(c -> isLetter(c) || c == '*')) {
                count(c -> isLetter(c) || isDigit(c) || "!#$%&'*+-.^_`|~:/".indexOf(c) >= 0);
                return true;
            }
            if (skip(":")) {
                count(c -> isLetter(c) || isDigit(c) || "+/=".indexOf(c) >= 0);
                return skip(":");
            }
            if (skip("%\"")) {
                return displayString();
            }
            return skip("?") ? skip("0") || skip("1") : number(!skip("@"));
        }

        private boolean number(boolean mayHaveFraction) {
            skip("-");
            int digits = count(Item::isDigit);
            if (!skip(".")) {
                return digits >= 1 && digits <= 15;
            }
            int fraction = count(Item::isDigit);
            return mayHaveFraction && digits >= 1 && digits <= 12 && fraction >= 1 && fraction <= 3;
        }

        private boolean displayString() {
            IntPredicate hex = c -> isDigit(c) || (c >= 'a' && c <= 'f');
            while (!skip("\"")) {
                if (skip("%") ? count(hex) < 2 : !next(Item::isPrintable)) {
                    return false;
                }
            }
            return true;
        }

        private Optional<String> quoted() {
            StringBuilder string = new StringBuilder();
            at++;
            while (!skip("\"")) {
                if (!next(skip("\\") ? c -> c == '"' || c == '\\' : Item::isPrintable)) {
                    return Optional.empty();
                }
                string.append(text.charAt(at - 1));
            }
            return Optional.of(string.toString());
        }

        private boolean skip(String mark) {
            boolean there = text.startsWith(mark, at);
            at += there ? mark.length() : 0;
            return there;
        }

        private boolean next(IntPredicate wanted) {
            boolean there = at < text.length() && wanted.test(text.charAt(at));
            at += there ? 1 : 0;
            return there;
        }

        private int count(IntPredicate wanted) {
            int count = 0;
            while (next(wanted)) {
                count++;
            }
            return count;
        }

        private static boolean isLowerCase(int c) {
            return c >= 'a' && c <= 'z';
        }

        private static boolean isLetter(int c) {
            return isLowerCase(c) || (c >= 'A' && c <= 'Z');
        }

        private static boolean isDigit(int c) {
            return c >= '0' && c <= '9';
        }

        private static boolean isPrintable(int c) {
            return c >= ' ' && c <= '~';
        }
    }
}
