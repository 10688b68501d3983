package dev.semel.spring.internal.fingerprint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Int32Value;
import com.google.protobuf.Int64Value;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import dev.semel.Codec;
import dev.semel.KeyReusedException;
import dev.semel.Step;
import dev.semel.spring.Contexts;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.Idempotent;
import dev.semel.spring.NotCompared;
import dev.semel.spring.Runs;
import dev.semel.store.Store;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Principal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;
import kotlin.Lazy;
import kotlin.LazyKt;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.FileSystemResource;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.RequestEntity;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockMultipartFile;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.multipart.MultipartFile;

class ArgumentsTest {
    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT =
            Contexts.start(new String[0], List.of("semel.store=memory"), Methods.class);

    private final Methods methods = CONTEXT.getBean(Methods.class);
    private final String key = Runs.newKey();

    sealed interface Command {}

    record Deposit(long amount) implements Command {}

    record Withdraw(long amount) implements Command {}

    public record Script(List<Command> commands, Command last) {}

    record Received(long amount, @NotCompared Instant receivedAt) {}

    /** Each method gives the number of its run, and each request is made by a caller of the same name. */
    static class Methods {
        @Idempotent(name = "apply", key = "#key", caller = "'ann'")
        int apply(String key, Command command) {
            return Runs.count(key);
        }

        @Idempotent(name = "last", key = "#key", caller = "'ann'", fingerprint = "{#script.last}")
        int last(String key, Script script) {
            return Runs.count(key);
        }

        @Idempotent(name = "any", key = "#key", caller = "'ann'")
        int any(String key, Object value) {
            return Runs.count(key);
        }

        @Idempotent(name = "marked", key = "#key", caller = "'ann'")
        int marked(String key, Received received, @NotCompared Runnable callback) {
            return Runs.count(key);
        }

        @Idempotent(name = "users", key = "#key", caller = "'ann'")
        int users(String key, Principal payer, UserDetails payee) {
            return Runs.count(key);
        }

        @Idempotent(name = "request", key = "#key", caller = "'ann'")
        int request(String key, @RequestBody String body, HttpServletRequest request) {
            return Runs.count(key);
        }
    }

    @Test
    void tellsAWithdrawalFromADepositOfTheSameAmount() {
        replaysOnly(command -> methods.apply(key, command), new Deposit(100), new Deposit(100), new Withdraw(100));
    }

    @Test
    void tellsSubtypesApartInFieldsAndLists() {
        Script script = new Script(List.of(new Deposit(1)), new Deposit(2));

        replaysOnlyAny(
                script,
                new Script(new ArrayList<>(script.commands()), new Deposit(2)),
                new Script(List.of(new Withdraw(1)), new Deposit(2)),
                new Script(script.commands(), new Withdraw(2)));
    }

    @Test
    void tellsSubtypesApartInAFingerprintExpression() {
        replaysOnly(
                command -> methods.last(key, new Script(List.of(), command)),
                new Deposit(1),
                new Deposit(1),
                new Withdraw(1));
    }

    @Test
    void leavesOutWhatIsMarked() {
        replaysOnly(
                received -> methods.marked(key, received, () -> {}),
                new Received(1, Instant.MIN),
                new Received(1, Instant.MAX),
                new Received(2, Instant.MIN));
    }

    static class Batch extends ArrayList<String> {
        final String account;

        Batch(String account) {
            this.account = account;
        }
    }

    @Test
    void comparesTheFieldsOfAnApplicationsOwnCollection() {
        replaysOnlyAny(new Batch("ann"), new Batch("ann"), new Batch("bob"));
    }

    @Test
    void comparesWhatAnAnonymousClassHasCaptured() {
        replaysOnlyAny(capturing(1), capturing(1), capturing(2));
    }

    private static LongSupplier capturing(long amount) {
        return new LongSupplier() {
            @Override
            public long getAsLong() {
                return amount;
            }
        };
    }

    static class Form {
        final String title = "scan";
        final transient MultipartFile file;

        Form(String content) {
            file = new MockMultipartFile("file", content.getBytes(UTF_8));
        }
    }

    @Test
    void comparesAnUploadInATransientField() {
        replaysOnlyAny(new Form("a"), new Form("a"), new Form("b"));
    }

    @Test
    void comparesAResourceByItsContent(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("orders.csv"), "10");
        methods.any(key, new FileSystemResource(file));
        assertThat(methods.any(key, new FileSystemResource(file))).isOne();

        Files.writeString(file, "99");

        assertThatThrownBy(() -> methods.any(key, new FileSystemResource(file))).isInstanceOf(KeyReusedException.class);
    }

    @Test
    void refusesAValueThatCannotBeComparedAndSaysWhereItIs() {
        Object stream = Map.of("scan", new InputStreamResource(new ByteArrayInputStream(new byte[1])));

        assertThatThrownBy(() -> methods.any(key, stream))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("Methods.any was not run", "InputStreamResource", "@NotCompared");
        assertThat(Runs.of(key)).isZero();
    }

    @Test
    void comparesTheAddressOfARequestEntity() {
        replaysOnly(
                path -> methods.any(key, RequestEntity.post(URI.create(path)).body("10")),
                "/accounts/1",
                "/accounts/1",
                "/accounts/2");
    }

    @Test
    void comparesThePathAndTheParametersOfAServletRequest() {
        replaysOnly(
                given -> {
                    MockHttpServletRequest request = new MockHttpServletRequest("POST", given.get(0));
                    request.addParameter("amount", given.get(1));
                    return methods.request(key, "body", request);
                },
                List.of("/a", "10"),
                List.of("/a", "10"),
                List.of("/b", "10"),
                List.of("/a", "99"));
    }

    @Test
    void comparesUsersByWhoTheyAre() {
        replaysOnly(
                given -> methods.users(
                        key,
                        () -> given.get(0),
                        User.withUsername(given.get(1))
                                .password(Runs.newKey())
                                .roles(given.get(2))
                                .build()),
                List.of("ann", "bob", "USER"),
                List.of("ann", "bob", "USER"),
                List.of("eve", "bob", "USER"),
                List.of("ann", "eve", "USER"),
                List.of("ann", "bob", "ADMIN"));
    }

    @Test
    void comparesAProtobufMessageWhateverItHasCached() {
        Int64Value used = Int64Value.of(10);
        assertThat(used.toByteArray()).isNotEmpty();
        assertThat(used.hashCode()).isNotZero();

        replaysOnlyAny(Int64Value.of(10), used, Int64Value.of(99), Int32Value.of(10));
    }

    @Test
    void comparesAProtobufMapInAnyOrderAndAsADynamicMessage() throws IOException {
        Struct first = struct("a", "b");
        DynamicMessage reordered = DynamicMessage.parseFrom(
                Struct.getDescriptor(), struct("b", "a").toByteString());

        replaysOnlyAny(first, reordered, struct("a", "c"), struct("a"));
    }

    private static Struct struct(String... names) {
        Struct.Builder inner = Struct.newBuilder();
        for (String name : names) {
            inner.putFields(name, Value.newBuilder().setStringValue(name).build());
        }
        return Struct.newBuilder()
                .putFields("", Value.newBuilder().setStructValue(inner).build())
                .build();
    }

    @Test
    void comparesAnAvroRecordThatIsReadAgainAfterARestart() throws IOException {
        GenericRecord sent = payment("Payment", 10, "scan");
        ByteBuffer wire = new BinaryMessageEncoder<GenericRecord>(GenericData.get(), sent.getSchema()).encode(sent);
        Schema parsedAgain = new Schema.Parser().parse(sent.getSchema().toString());

        replaysOnlyAny(
                sent,
                new BinaryMessageDecoder<GenericRecord>(GenericData.get(), parsedAgain).decode(wire),
                payment("Payment", 99, "scan"),
                payment("Payment", 10, "scam"),
                payment("Refund", 10, "scan"));
        assertThat(((ByteBuffer) sent.get("proof")).remaining()).isEqualTo(4);
    }

    private static GenericRecord payment(String type, long amount, String proof) {
        Schema state = SchemaBuilder.enumeration("State").symbols("NEW");
        Schema hash = SchemaBuilder.fixed("Hash").size(1);
        Schema schema = SchemaBuilder.record(type)
                .fields()
                .requiredLong("amount")
                .requiredBytes("proof")
                .name("state")
                .type(state)
                .noDefault()
                .name("hash")
                .type(hash)
                .noDefault()
                .name("notes")
                .type()
                .map()
                .values()
                .stringType()
                .noDefault()
                .endRecord();
        return new GenericRecordBuilder(schema)
                .set("amount", amount)
                .set("proof", ByteBuffer.wrap(proof.getBytes(UTF_8)))
                .set("state", new GenericData.EnumSymbol(state, "NEW"))
                .set("hash", new GenericData.Fixed(hash, new byte[] {1}))
                .set("notes", Map.of("for", "tea"))
                .build();
    }

    /** What Kotlin compiles {@code class Cart(val price: Long) { val total by lazy { price * 2 } }} to. */
    static class Cart {
        final long price;
        final Lazy<Long> total$delegate;

        Cart(long price) {
            this.price = price;
            total$delegate = LazyKt.lazy(() -> price * 2);
        }
    }

    @Test
    void leavesOutAKotlinLazyProperty() {
        Cart read = new Cart(1);
        assertThat(read.total$delegate.getValue()).isEqualTo(2);

        replaysOnlyAny(new Cart(1), read, new Cart(2));
    }

    record Order(String item) {}

    record GiftOrder(String item, boolean gift, int points, List<String> coupons, Map<String, String> notes) {}

    static class Release {
        @Autowired
        Step.Outside<String> charge;

        @Bean
        static Step.Outside<String> charge() {
            return Step.outside("charge", Codec.string());
        }

        String chargeOnce(String key) {
            return CurrentCall.run(charge, attempt -> "charge " + Runs.count(key));
        }
    }

    static class Before extends Release {
        @Idempotent(name = "order", key = "#key", caller = "'ann'", steps = "charge")
        String order(String key, Order order) {
            String receipt = chargeOnce(key);
            if (order.item().equals("interrupted")) {
                throw new IllegalStateException("The deploy stops this node");
            }
            return receipt;
        }
    }

    static class After extends Release {
        @Idempotent(name = "order", key = "#key", caller = "'ann'", steps = "charge")
        String order(String key, GiftOrder order, String addedParameter) {
            return chargeOnce(key);
        }
    }

    @Test
    void replaysAndResumesAfterADeployAddsFieldsThatAreNotSet() {
        Store store = CONTEXT.getBean(Store.class);
        String interrupted = Runs.newKey();
        Contexts.sharing(store, Before.class).run(context -> {
            Before before = context.getBean(Before.class);
            before.order(key, new Order("tea"));
            assertThatThrownBy(() -> before.order(interrupted, new Order("interrupted")))
                    .hasMessageContaining("deploy");
        });

        Contexts.sharing(store, After.class).run(context -> {
            After after = context.getBean(After.class);
            assertThat(after.order(key, new GiftOrder("tea", false, 0, List.of(), Map.of()), null))
                    .isEqualTo("charge 1");
            assertThat(after.order(interrupted, new GiftOrder("interrupted", false, 0, List.of(), null), null))
                    .isEqualTo("charge 1");
            assertThatThrownBy(() -> after.order(key, new GiftOrder("tea", true, 0, List.of(), Map.of()), null))
                    .isInstanceOf(KeyReusedException.class);
        });
    }

    private void replaysOnlyAny(Object first, Object retry, Object... others) {
        replaysOnly(value -> methods.any(key, value), first, retry, others);
    }

    @SafeVarargs
    private static <T> void replaysOnly(Function<T, Integer> method, T first, T retry, T... others) {
        assertThat(method.apply(first)).isOne();
        assertThat(method.apply(retry)).isOne();
        for (T other : others) {
            assertThatThrownBy(() -> method.apply(other), "%s", other).isInstanceOf(KeyReusedException.class);
        }
    }
}
