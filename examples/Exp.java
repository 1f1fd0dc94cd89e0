// A Java subject, over the pipe protocol:
//
// everyfloat check f32_exp --exec 'java examples/Exp.java' --max-ulp 1 --quick

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;

public class Exp {
    public static void main(String[] arguments) throws IOException {
        for (byte[] header; (header = System.in.readNBytes(8)).length == 8;) {
            int n = ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).getInt(4);
            byte[] bytes = System.in.readNBytes(Float.BYTES * n);
            FloatBuffer values = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer();
            for (int i = 0; i < n; i++) {
                values.put(i, (float) Math.exp(values.get(i)));
            }
            System.out.write(header);
            System.out.write(bytes);
            System.out.flush();
        }
    }
}
