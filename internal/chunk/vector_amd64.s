//go:build !purego

#include "textflag.h"

// AVX2 shuffles bytes only within each half of a register. So the low halves
// take 16 values and the high halves the next 16, and never have to meet.

// Byte orders: two 8-byte values interleaved, the reverse, and a 4 by 4 transposition.
DATA interleave<>+0(SB)/8, $0x0b030a0209010800
DATA interleave<>+8(SB)/8, $0x0f070e060d050c04
GLOBL interleave<>(SB), RODATA|NOPTR, $16

DATA separate<>+0(SB)/8, $0x0e0c0a0806040200
DATA separate<>+8(SB)/8, $0x0f0d0b0907050301
GLOBL separate<>(SB), RODATA|NOPTR, $16

DATA square<>+0(SB)/8, $0x0d0905010c080400
DATA square<>+8(SB)/8, $0x0f0b07030e0a0602
GLOBL square<>(SB), RODATA|NOPTR, $16

// 32 down to 1.
DATA weights<>+0(SB)/8, $0x191a1b1c1d1e1f20
DATA weights<>+8(SB)/8, $0x1112131415161718
DATA weights<>+16(SB)/8, $0x090a0b0c0d0e0f10
DATA weights<>+24(SB)/8, $0x0102030405060708
GLOBL weights<>(SB), RODATA|NOPTR, $32

// LOAD and STORE move the halves of a register, in the byte order of Y14.
#define LOAD(low, high, x, y) \
	VMOVDQU     low(SI), x; \
	VINSERTI128 $1, high(SI), y, y; \
	VPSHUFB     Y14, y, y

#define STORE(x, y, low, high) \
	VPSHUFB      Y14, y, y; \
	VMOVDQU      x, low(DI); \
	VEXTRACTI128 $1, y, high(DI)

// SQUARE transposes the 4 by 4 doublewords in each half of a to d, by way of e to h.
#define SQUARE(a, b, c, d, e, f, g, h) \
	VPUNPCKLDQ  b, a, e; \
	VPUNPCKHDQ  b, a, f; \
	VPUNPCKLDQ  d, c, g; \
	VPUNPCKHDQ  d, c, h; \
	VPUNPCKLQDQ g, e, a; \
	VPUNPCKHQDQ g, e, b; \
	VPUNPCKLQDQ h, f, c; \
	VPUNPCKHQDQ h, f, d

// WORDS transposes the 8 by 8 words in each half of Y0 to Y7. The rows come out
// in Y8, Y9, Y10, Y11, Y1, Y3, Y5 and Y7.
#define WORDS \
	VPUNPCKLWD Y1, Y0, Y8; \
	VPUNPCKHWD Y1, Y0, Y1; \
	VPUNPCKLWD Y3, Y2, Y9; \
	VPUNPCKHWD Y3, Y2, Y3; \
	VPUNPCKLWD Y5, Y4, Y10; \
	VPUNPCKHWD Y5, Y4, Y5; \
	VPUNPCKLWD Y7, Y6, Y11; \
	VPUNPCKHWD Y7, Y6, Y7; \
	SQUARE(Y8, Y9, Y10, Y11, Y0, Y2, Y4, Y6); \
	SQUARE(Y1, Y3, Y5, Y7, Y0, Y2, Y4, Y6)

// PUT and GET move four planes that are DX bytes apart; BX is 3 times DX.
#define PUT(a, b, c, d, base) \
	VMOVDQU a, (base); \
	VMOVDQU b, (base)(DX*1); \
	VMOVDQU c, (base)(DX*2); \
	VMOVDQU d, (base)(BX*1)

#define GET(base, a, b, c, d) \
	VMOVDQU (base), a; \
	VMOVDQU (base)(DX*1), b; \
	VMOVDQU (base)(DX*2), c; \
	VMOVDQU (base)(BX*1), d

#define NEXT(read, written) \
	ADDQ $read, SI; \
	ADDQ $written, DI; \
	DECQ CX; \
	JNZ  step; \
	VZEROUPPER

#define COLUMNS \
	MOVQ 0(AX), R8; \
	MOVQ 8(AX), R9; \
	MOVQ 16(AX), R10; \
	MOVQ 24(AX), R11; \
	LEAQ (DX)(DX*2), BX; \
	XORQ DI, DI

#define SCATTER(a, b, c, d) \
	VMOVDQU a, (R8)(DI*1); \
	VMOVDQU b, (R9)(DI*1); \
	VMOVDQU c, (R10)(DI*1); \
	VMOVDQU d, (R11)(DI*1); \
	LEAQ    (SI)(DX*4), SI

// TOTAL adds up the doublewords of y into the lowest of x, its low half.
#define TOTAL(x, y) \
	VEXTRACTI128 $1, y, X3; \
	VPADDD       X3, x, x; \
	VPSHUFD      $0x4e, x, X3; \
	VPADDD       X3, x, x; \
	VPSHUFD      $0xb1, x, X3; \
	VPADDD       X3, x, x

// func shuffle8(planes, values *byte, planeBytes, steps int)
TEXT ·shuffle8(SB), NOSPLIT, $0-32
	MOVQ           planes+0(FP), DI
	MOVQ           values+8(FP), SI
	MOVQ           planeBytes+16(FP), DX
	MOVQ           steps+24(FP), CX
	LEAQ           (DX)(DX*2), BX
	VBROADCASTI128 interleave<>(SB), Y14

step:
	LOAD(0, 128, X0, Y0)
	LOAD(16, 144, X1, Y1)
	LOAD(32, 160, X2, Y2)
	LOAD(48, 176, X3, Y3)
	LOAD(64, 192, X4, Y4)
	LOAD(80, 208, X5, Y5)
	LOAD(96, 224, X6, Y6)
	LOAD(112, 240, X7, Y7)
	WORDS
	LEAQ (DI)(DX*4), AX
	PUT(Y8, Y9, Y10, Y11, DI)
	PUT(Y1, Y3, Y5, Y7, AX)
	NEXT(256, 32)
	RET

// func unshuffle8(values, planes *byte, planeBytes, steps int)
TEXT ·unshuffle8(SB), NOSPLIT, $0-32
	MOVQ           values+0(FP), DI
	MOVQ           planes+8(FP), SI
	MOVQ           planeBytes+16(FP), DX
	MOVQ           steps+24(FP), CX
	LEAQ           (DX)(DX*2), BX
	VBROADCASTI128 separate<>(SB), Y14

step:
	LEAQ (SI)(DX*4), AX
	GET(SI, Y0, Y1, Y2, Y3)
	GET(AX, Y4, Y5, Y6, Y7)
	WORDS
	STORE(X8, Y8, 0, 128)
	STORE(X9, Y9, 16, 144)
	STORE(X10, Y10, 32, 160)
	STORE(X11, Y11, 48, 176)
	STORE(X1, Y1, 64, 192)
	STORE(X3, Y3, 80, 208)
	STORE(X5, Y5, 96, 224)
	STORE(X7, Y7, 112, 240)
	NEXT(32, 256)
	RET

// func shuffle4(planes, values *byte, planeBytes, steps int)
TEXT ·shuffle4(SB), NOSPLIT, $0-32
	MOVQ           planes+0(FP), DI
	MOVQ           values+8(FP), SI
	MOVQ           planeBytes+16(FP), DX
	MOVQ           steps+24(FP), CX
	LEAQ           (DX)(DX*2), BX
	VBROADCASTI128 square<>(SB), Y14

step:
	LOAD(0, 64, X0, Y0)
	LOAD(16, 80, X1, Y1)
	LOAD(32, 96, X2, Y2)
	LOAD(48, 112, X3, Y3)
	SQUARE(Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7)
	PUT(Y0, Y1, Y2, Y3, DI)
	NEXT(128, 32)
	RET

// func unshuffle4(values, planes *byte, planeBytes, steps int)
TEXT ·unshuffle4(SB), NOSPLIT, $0-32
	MOVQ           values+0(FP), DI
	MOVQ           planes+8(FP), SI
	MOVQ           planeBytes+16(FP), DX
	MOVQ           steps+24(FP), CX
	LEAQ           (DX)(DX*2), BX
	VBROADCASTI128 square<>(SB), Y14

step:
	GET(SI, Y0, Y1, Y2, Y3)
	SQUARE(Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7)
	STORE(X0, Y0, 0, 64)
	STORE(X1, Y1, 16, 80)
	STORE(X2, Y2, 32, 96)
	STORE(X3, Y3, 48, 112)
	NEXT(32, 128)
	RET

// func transpose8(columns *[4]*byte, rows *byte, stride, steps int)
TEXT ·transpose8(SB), NOSPLIT, $0-32
	MOVQ columns+0(FP), AX
	MOVQ rows+8(FP), SI
	MOVQ stride+16(FP), DX
	MOVQ steps+24(FP), CX
	COLUMNS

step:
	GET(SI, Y0, Y1, Y2, Y3)
	VPUNPCKLQDQ Y1, Y0, Y4
	VPUNPCKHQDQ Y1, Y0, Y5
	VPUNPCKLQDQ Y3, Y2, Y6
	VPUNPCKHQDQ Y3, Y2, Y7
	VINSERTI128 $1, X6, Y4, Y0
	VINSERTI128 $1, X7, Y5, Y1
	VPERM2I128  $0x31, Y6, Y4, Y2
	VPERM2I128  $0x31, Y7, Y5, Y3
	SCATTER(Y0, Y1, Y2, Y3)
	NEXT(0, 32)
	RET

// func transpose4(columns *[4]*byte, rows *byte, stride, steps int)
TEXT ·transpose4(SB), NOSPLIT, $0-32
	MOVQ columns+0(FP), AX
	MOVQ rows+8(FP), SI
	MOVQ stride+16(FP), DX
	MOVQ steps+24(FP), CX
	COLUMNS

step:
	GET(SI, X0, X1, X2, X3)
	SQUARE(X0, X1, X2, X3, X4, X5, X6, X7)
	SCATTER(X0, X1, X2, X3)
	NEXT(0, 16)
	RET

// func adlerSums(b *byte, steps int) (plain, weighted uint32)
TEXT ·adlerSums(SB), NOSPLIT, $0-24
	MOVQ     b+0(FP), SI
	MOVQ     steps+8(FP), CX
	VMOVDQU  weights<>(SB), Y5
	VPXOR    Y6, Y6, Y6
	VPCMPEQW Y7, Y7, Y7
	VPSRLW   $15, Y7, Y7       // words of 1
	VPXOR    Y0, Y0, Y0        // the plain sum
	VPXOR    Y1, Y1, Y1        // the sum of the plain sums before each step
	VPXOR    Y2, Y2, Y2        // the sum weighted within each step

step:
	VMOVDQU    (SI), Y3
	VPADDD     Y0, Y1, Y1
	VPSADBW    Y6, Y3, Y4
	VPADDD     Y4, Y0, Y0
	VPMADDUBSW Y5, Y3, Y3
	VPMADDWD   Y7, Y3, Y3
	VPADDD     Y3, Y2, Y2
	ADDQ       $32, SI
	DECQ       CX
	JNZ        step

	VPSLLD $5, Y1, Y1
	VPADDD Y1, Y2, Y2
	TOTAL(X0, Y0)
	TOTAL(X2, Y2)
	VMOVD  X0, AX
	VMOVD  X2, BX
	MOVL   AX, plain+16(FP)
	MOVL   BX, weighted+20(FP)
	VZEROUPPER
	RET
