declare module "seek-bzip" {
  interface ByteSource {
    readByte(): number;
    read(into: Uint8Array, offset: number, length: number): number;
    eof(): boolean;
  }

  const bunzip: {
    decode(input: ByteSource, output: { writeByte(byte: number): void }, multistream: boolean): void;
  };
  export default bunzip;
}
