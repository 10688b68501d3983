package dev.semel.cli.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.cli.Run;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is pasted from a web page or a chat can hold characters that nobody sees, and that no request will have. */
class InvisibleCharactersTest extends ConfigFixture {
    private static final String ROUTE = UPSTREAM + "routes:\n- path: /hooks\n  ";

    @ParameterizedTest
    @ValueSource(
            ints = {
                0xA0, 0xAD, 0x34F, 0x115F, 0x180E, 0x2007, 0x200B, 0x200D, 0x200E, 0x202F, 0x2060, 0x2800, 0x3164,
                0xFE0F, 0xFEFF, 0xFFA0, 0xE0020
            })
    void aSettingThatIsMatchedAgainstRequestsIsRefusedWithTheCharactersName(int character) {
        List<String> files = List.of(
                UPSTREAM + "routes:\n- path: \"/hooks%s\"",
                UPSTREAM + "routes:\n- path: \"/%shooks/**\"",
                ROUTE + "key-pointer: \"/id%s\"",
                ROUTE + "ignored-members: [/a, \"/sent%sAt\"]",
                ROUTE + "key-header: \"X-Id%s\"",
                ROUTE + "credential-headers: [\"X-Token%s\"]",
                UPSTREAM + "caller-header: \"X-User%s\"");

        for (String file : files) {
            assertThat(check(file.formatted(Character.toString(character))).usageError())
                    .as(file)
                    .contains(", line ", "U+%04X".formatted(character), Character.getName(character));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0x2003, 0x3000, 0x2011, 0x2013, 0x201D, 0xFF0A, 0xFF0F})
    void aPathWithALookAlikeOfASpaceOrOfPunctuationIsRefused(int character) {
        assertThat(check(UPSTREAM + "routes:\n- path: /web" + Character.toString(character) + "hooks")
                        .usageError())
                .contains("U+%04X".formatted(character));
    }

    @Test
    void aUrlIsRefusedToo() {
        String pasted = "http://127.0.0.1:1/api" + Character.toString(0x200B);

        assertThat(check("upstream: " + pasted).usageError()).contains("U+200B");
        assertThat(check(UPSTREAM, "--resolver", pasted).usageError()).contains("U+200B");
    }

    @Test
    void anyScriptAndAnEscapedCharacterAreAccepted() {
        Run run = check(UPSTREAM + "routes:\n- path: /支付/café\n  key-pointer: /订单（号） id\n- path: /a%C2%A0b");

        assertThat(run.lines()).anyMatch(line -> line.contains("/订单（号） id in the body"));
    }
}
