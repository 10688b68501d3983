package dev.semel.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.internal.Sha256;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.record.RecordData.ResolverTurn;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Stored bytes and derived keys. The expected values were worked out apart from the code, and must never change. */
class FormatsTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final byte[] NONE = {};
    private static final RecordId ID = Digests.recordId("default", "pay", "alice", "", "order-1");
    private static final byte[] FINGERPRINT = Sha256.of("100 EUR".getBytes(UTF_8));
    private static final String HEADER = "01" + "026e73" + "03706179" + "020102" + "0103" + "0152" + "e807" + "01"
            + "ffffffffffffffffff01" + "0173" + "03" + "0163" + "04" + "05" + "8001" + "07";
    private static final RecordData CONTENTS = new RecordData(
            new Request(
                    "ns",
                    "pay",
                    new byte[] {1, 2},
                    new byte[] {3},
                    "R",
                    Duration.ofSeconds(1),
                    RecordKind.STEPPED,
                    1,
                    "",
                    Duration.ofSeconds(30),
                    Duration.ZERO,
                    new byte[] {1, 2}),
            new Progress(Phase.IN_DOUBT, -1, "s", 3, "c", 4, Progress.Durable.NONE),
            new ResolverTurn(5, 128, 7),
            new byte[0]);

    @Test
    void idsAndDownstreamKeysAreDerivedAsTheyAlwaysWere() {
        assertThat(ID).hasToString("3071d6add5ca32d1c1a4f0f3d85a05eb6f726465722d31");
        assertThat(Digests.downstreamKey(ID, request(FINGERPRINT, NONE), ""))
                .isEqualTo("e1f71528-92d7-81a4-8dde-96271c1207f4");
        assertThat(Digests.downstreamKey(ID, request(FINGERPRINT, NONE), "charge"))
                .isEqualTo("bee11564-7ec8-824b-94c2-81362554e856");
        assertThat(Digests.credential(ID, Sha256.of("token".getBytes(UTF_8))))
                .isEqualTo(HEX.parseHex("a32fc7331fff3fd10f0623814f099e54"));
    }

    @Test
    void anotherRequestUnderTheSameKeyHasAnotherDownstreamKey() {
        assertThat(Digests.downstreamKey(ID, request(Sha256.of(NONE), NONE), ""))
                .isNotEqualTo(Digests.downstreamKey(ID, request(FINGERPRINT, NONE), ""));
    }

    @Test
    void movingACharacterBetweenNamespaceOperationAndCallerChangesTheId() {
        assertThat(Arrays.asList(
                        Digests.recordId("ab", "c", "", "", "k"),
                        Digests.recordId("a", "bc", "", "", "k"),
                        Digests.recordId("a", "b", "c", "", "k"),
                        Digests.recordId("a", "b", "", "", "ck")))
                .doesNotHaveDuplicates();
    }

    @Test
    void aTenantChangesTheIdAndACredentialTheDownstreamKey() {
        assertThat(Digests.recordId("default", "pay", "alice", "acme", "order-1"))
                .hasToString("1732d7a05cb93389acdc17054c298a996f726465722d31");
        assertThat(Digests.downstreamKey(ID, request(FINGERPRINT, new byte[] {3}), ""))
                .isEqualTo("c77c0043-1578-81e5-8953-8a567d22ba26");
    }

    @Test
    void versionTwoHeadersAreWrittenAndRead() {
        String header = "02" + HEADER.substring(2) + "3f" + "02" + "0174" + "0a" + "0b" + "0109";
        RecordData contents = new RecordData(
                new Request(
                        "ns",
                        "pay",
                        new byte[] {1, 2},
                        new byte[] {3},
                        "R",
                        Duration.ofSeconds(1),
                        RecordKind.STEPPED,
                        2,
                        "t",
                        Duration.ofMillis(10),
                        Duration.ofMillis(11),
                        new byte[] {9}),
                new Progress(Phase.FREED, -1, "s", 3, "c", 4, Progress.Durable.NONE),
                new ResolverTurn(5, 128, 7),
                NONE);

        assertThat(HEX.formatHex(HeaderFormat.write(contents))).isEqualTo(header);
        assertThat(HeaderFormat.read(HEX.parseHex(header), NONE, false))
                .usingRecursiveComparison()
                .isEqualTo(contents);
    }

    @Test
    void aVersionOneRecordKeepsItsDownstreamKeyWhenItIsWrittenAgain() {
        RecordData rewritten = HeaderFormat.read(
                HeaderFormat.write(HeaderFormat.read(HEX.parseHex(HEADER), NONE, false)), NONE, false);

        assertThat(Digests.downstreamKey(ID, rewritten.request(), ""))
                .isEqualTo(Digests.downstreamKey(ID, request(new byte[] {1, 2}, NONE), ""));
    }

    @Test
    void versionOneHeadersAreRead() {
        assertThat(HeaderFormat.read(HEX.parseHex(HEADER), new byte[0], false))
                .usingRecursiveComparison()
                .isEqualTo(CONTENTS);
    }

    @Test
    void versionOnePayloadsAreWrittenAndRead() {
        StoredOutcome rejection = new StoredOutcome(StoredOutcome.Kind.REJECTION, "No", new byte[] {9});
        byte[] journal = Journal.read(new byte[0], false)
                .with("a", new StoredOutcome(StoredOutcome.Kind.VALUE, "", new byte[] {7}).write())
                .with("b", StoredOutcome.of(StoredOutcome.Kind.NULL).write())
                .with("c", rejection.write())
                .with("d", StoredOutcome.of(StoredOutcome.Kind.NOT_STORED).write())
                .with("a", new byte[] {1})
                .write();

        assertThat(HEX.formatHex(journal)).isEqualTo("0161020007" + "01620101" + "01630502024e6f09" + "01640103");
        assertThat(StoredOutcome.read(Journal.read(journal, false).outcomes().get("c")))
                .usingRecursiveComparison()
                .isEqualTo(rejection);
    }

    @Test
    void durableWorkIsWrittenAndRead() {
        String header =
                "02" + HEADER.substring(2).replace("e80701", "e80703") + "40" + "01" + "09" + "01" + "00" + "0175";
        String payload = "020007" + "0161" + "01016b0176" + "0201730175" + "010175" + "0103" + "01750101";

        RecordData read = HeaderFormat.read(HEX.parseHex(header), HEX.parseHex(payload), false);

        assertThat(read.progress())
                .isEqualTo(new Progress(Phase.QUEUED, -1, "s", 3, "c", 4, new Progress.Durable(9, true, false, "u")));
        assertThat(Journal.of(read).input().orElseThrow())
                .usingRecursiveComparison()
                .isEqualTo(new DurableInput(
                        new byte[] {0, 7}, "a", Map.of("k", "v"), List.of("s", "u"), List.of("u"), new byte[] {3}));
        assertThat(Journal.of(read).outcomes()).containsOnlyKeys("u");
        assertThat(HEX.formatHex(HeaderFormat.write(read))).isEqualTo(header);
        Journal rewritten =
                Journal.startingWith(Journal.of(read).input().orElseThrow()).with("u", new byte[] {1});
        assertThat(HEX.formatHex(rewritten.write())).isEqualTo(payload);
    }

    @Test
    void aHeaderMayHoldTheEndOfAnUnfinishedPayload() {
        byte[] header = HEX.parseHex("02" + HEADER.substring(2) + "8002" + "020b0c");

        RecordData read = HeaderFormat.read(header, HEX.parseHex("0a"), false);

        assertThat(HEX.formatHex(read.payload())).isEqualTo("0a0b0c");
        assertThat(HeaderFormat.write(read, 1)).isEqualTo(header);
        assertThat(HeaderFormat.read(header, NONE, false).payload())
                .as("in a listing")
                .isEmpty();
        assertThatThrownBy(() -> HeaderFormat.read(header, HEX.parseHex("0a"), true))
                .isInstanceOf(FormatException.class);
    }

    @Test
    void aCancelledOrUndoneRecordSaysSoInItsHeader() {
        Map.of("02", Phase.CANCELLED, "03", Phase.UNDONE).forEach((number, phase) -> {
            byte[] header = HEX.parseHex("02" + HEADER.substring(2) + "40" + number);

            assertThat(HeaderFormat.read(header, NONE, true).progress().phase()).isEqualTo(phase);
            assertThat(HeaderFormat.write(HeaderFormat.read(header, NONE, true)))
                    .isEqualTo(header);
            assertThatThrownBy(() -> HeaderFormat.read(header, NONE, false)).isInstanceOf(FormatException.class);
        });
    }

    @Test
    void aLaterVersionFieldOrKindIsRefusedWithAdvice() {
        String fields = HEADER.substring(2);
        assertThat(Arrays.asList(
                        "03" + fields,
                        "02" + fields + "808004",
                        "02" + fields + "4004",
                        "02" + fields.replace("e80701", "e80704") + "00"))
                .allSatisfy(later -> assertThatThrownBy(() -> HeaderFormat.read(HEX.parseHex(later), NONE, false))
                        .isInstanceOf(FormatException.class)
                        .hasMessageContaining("Upgrade"));
    }

    @Test
    void aHeaderThatIsCutShortOrRunsOnIsRefused() {
        byte[] header = HEX.parseHex(HEADER);
        for (int length = 0; length <= header.length + 1; length++) {
            byte[] damaged = Arrays.copyOf(header, length);
            if (length != header.length) {
                assertThatThrownBy(() -> HeaderFormat.read(damaged, new byte[0], false))
                        .isInstanceOf(FormatException.class);
            }
        }
    }

    @Test
    void aHeaderWithBytesThatNoWriterMakesIsRefusedRatherThanMisread() {
        assertThat(Arrays.asList(
                        HEADER.replace("e80701", "e80702"),
                        HEADER.replace("e807", "e88700"),
                        HEADER.replace("ffff01", "ffff03"),
                        HEADER.replace("026e73", "026eff")))
                .allSatisfy(damaged -> assertThatThrownBy(
                                () -> HeaderFormat.read(HEX.parseHex(damaged), new byte[0], false))
                        .isInstanceOf(FormatException.class));
    }

    @Test
    void aJournalWithOneStepTwiceIsRefused() {
        assertThatThrownBy(() -> Journal.read(HEX.parseHex("01610101" + "01610103"), false))
                .isInstanceOf(FormatException.class);
    }

    @Test
    void anyIdIsPrintedInSafeCharactersAndReadBack() {
        Random random = new Random(2);
        for (int i = 0; i < 2_000; i++) {
            byte[] bytes = new byte[17 + random.nextInt(255)];
            random.nextBytes(bytes);
            PrintedId id = new PrintedId(RecordId.of(bytes), random.nextInt());

            assertThat(id.toString()).matches("[0-9a-f][A-Za-z0-9_.%-]+");
            assertThat(PrintedId.parse(" " + id + "\r\n")).isEqualTo(id);
        }
    }

    @Test
    void whatIsNotAnIdIsRefusedWithoutEchoingControlCharacters() {
        String start = "0".repeat(32) + "-00000000-";
        for (String text :
                Arrays.asList("", "order-1\033[2J", start, start + "%", start + "%zz", start + "k".repeat(256))) {
            assertThatThrownBy(() -> PrintedId.parse(text))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("is not a record id")
                    .hasMessageNotContaining("\033");
        }
    }

    private static Request request(byte[] fingerprint, byte[] credential) {
        return new Request(
                "default",
                "pay",
                fingerprint,
                credential,
                "",
                Duration.ZERO,
                RecordKind.LEASED,
                1,
                "",
                Duration.ZERO,
                Duration.ZERO,
                NONE);
    }
}
