package dev.semel.http.internal.setting;

import java.util.Objects;
import java.util.regex.Pattern;

/**
 * Refuses a setting that has invisible or look-alike characters. Such a setting matches no request, so requests would
 * be unprotected without any error. No message quotes the setting, which may hold a secret.
 */
public final class HiddenCharacters {
    /**
     * Control and format characters, every space except the ASCII one, the characters that a font may draw as nothing,
     * the blank Braille and music signs, and the replacement characters.
     */
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Z}"
            + "\\x{34F}\\x{115F}\\x{1160}\\x{17B4}\\x{17B5}\\x{180B}-\\x{180F}\\x{2065}\\x{3164}\\x{FE00}-\\x{FE0F}"
            + "\\x{FFA0}\\x{E0000}-\\x{E0FFF}\\x{2800}\\x{1D159}\\x{FFF0}-\\x{FFFD}&&[^ ]]");

    /** What a word processor or an input method puts in place of ASCII: dashes, quotes, slashes, full-width forms. */
    private static final Pattern LOOK_ALIKE = Pattern.compile(
            "[\\p{Pd}\\x{2018}-\\x{201F}\\x{2044}\\x{2212}\\x{2215}\\x{2217}\\x{FF01}-\\x{FF5E}&&[^-]]");

    private HiddenCharacters() {}

    /**
     * Checks a name, a pointer or a URL.
     *
     * @param setting starts the message, as in "A JSON Pointer"
     * @throws IllegalArgumentException naming the first character that is invisible or looks like a space
     */
    public static void refuse(String setting, String text) {
        refuse(setting, text, INVISIBLE, "which is invisible or looks like a space. Delete it");
    }

    /** Checks a path in the same way, and also refuses a character that looks like ASCII punctuation. */
    public static void refuseInPath(String setting, String path) {
        refuse(setting, path);
        refuse(setting, path, LOOK_ALIKE, "which only looks like an ASCII character. Type that one");
    }

    private static void refuse(String setting, String text, Pattern hidden, String advice) {
        int[] characters = text.codePoints().toArray();
        for (int i = 0; i < characters.length; i++) {
            if (hidden.matcher(Character.toString(characters[i])).matches()) {
                String name = Objects.requireNonNullElse(Character.getName(characters[i]), "unassigned");
                String found = "U+%04X %s".formatted(characters[i], name);
                throw new IllegalArgumentException(
                        setting + " has " + found + " at position " + (i + 1) + ", " + advice);
            }
        }
    }
}
