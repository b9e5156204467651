//go:build !purego

#include "textflag.h"

// Quote, backslash, last control character, first lead byte, last 3-byte lead.
DATA marks<>+0(SB)/8, $0x000000efc01f5c22
GLOBL marks<>(SB), RODATA|NOPTR, $8

// The escape letters r, t, f, \ and n, each at the index of its low nibble.
// 0x80 equals no byte that can select it.
DATA letters<>+0(SB)/8, $0x8066807480728080
DATA letters<>+8(SB)/8, $0x806e805c80808080
GLOBL letters<>(SB), RODATA|NOPTR, $16

// MASK puts the top bits of the bytes of low and high in to. It changes R11.
#define MASK(low, high, to) \
	VPMOVMSKB low, to   \
	VPMOVMSKB high, R11 \
	SHLQ      $32, R11  \
	ORQ       R11, to

// CLASSIFY marks in ends the quotes and control characters of in, and in
// allowed the bytes that may follow a backslash. It changes Y10.
#define CLASSIFY(in, ends, allowed) \
	VPCMPEQB in, Y4, Y10          \
	VPSHUFB  in, Y7, allowed      \
	VPCMPEQB in, allowed, allowed \
	VPOR     Y10, allowed, allowed \
	VPMINUB  in, Y6, ends         \
	VPCMPEQB in, ends, ends       \
	VPOR     Y10, ends, ends

// Source code has an escape every few dozen bytes, so a loop that branches on
// each one mispredicts all the time. This one turns 64 bytes into bit masks and
// checks every escape in them at once.
//
// func plainRunVectors(b []byte) (n, escapes, wide int)
TEXT ·plainRunVectors(SB), NOSPLIT, $0-48
	MOVQ b_base+0(FP), SI
	MOVQ b_len+8(FP), DI
	SUBQ $64, DI                 // the last offset with a whole stride
	XORQ AX, AX                  // n
	XORQ R8, R8                  // escapes
	XORQ R9, R9                  // wide
	XORQ R13, R13                // 1 if the last stride ended inside an escape
	MOVQ $0xaaaaaaaaaaaaaaaa, R10
	VPBROADCASTB   marks<>+0(SB), Y4
	VPBROADCASTB   marks<>+1(SB), Y5
	VPBROADCASTB   marks<>+2(SB), Y6
	VBROADCASTI128 letters<>(SB), Y7

stride:
	CMPQ AX, DI
	JGT  done
	VMOVDQU  (SI)(AX*1), Y0
	VMOVDQU  32(SI)(AX*1), Y1
	VPCMPEQB Y0, Y5, Y2
	VPCMPEQB Y1, Y5, Y3
	MASK(Y2, Y3, CX)             // backslashes
	CLASSIFY(Y0, Y2, Y8)
	CLASSIFY(Y1, Y3, Y9)
	MASK(Y2, Y3, BX)             // ends
	MASK(Y8, Y9, R12)            // allowed

	// Subtracting a run of backslashes from alternating bits borrows along the
	// run, which marks every second byte from its start: the escaped ones.
	ANDNQ CX, R13, CX
	LEAQ  (CX)(CX*1), DX
	ORQ   R10, DX
	SUBQ  CX, DX
	XORQ  R10, DX
	MOVQ  DX, R11
	ANDQ  CX, R11                // backslashes that escape
	XORQ  CX, DX
	ORQ   R13, DX                // escaped bytes
	SHRQ  $63, R11
	MOVQ  R11, R13

	ANDNQ DX, R12, R12           // unusual escapes
	ANDNQ BX, DX, BX
	ORQ   R12, BX                // stops
	LEAQ  -1(BX), CX
	ANDNQ CX, BX, CX             // the bytes before the first stop
	ANDQ    CX, DX
	POPCNTQ DX, DX
	ADDQ    DX, R8
	VPOR      Y0, Y1, Y2
	VPMOVMSKB Y2, DX
	TESTL     DX, DX
	JNZ       multibyte

counted:
	TESTQ BX, BX
	JNZ   stopped
	ADDQ  $64, AX
	JMP   stride

multibyte:
	VPBROADCASTB marks<>+3(SB), Y8
	VPCMPGTB Y0, Y8, Y2
	VPCMPGTB Y1, Y8, Y3
	MASK(Y2, Y3, DX)             // continuation bytes
	ANDQ     CX, DX
	POPCNTQ  DX, DX
	ADDQ     DX, R9
	VPBROADCASTB marks<>+4(SB), Y8
	VPCMPGTB Y8, Y0, Y2
	VPCMPGTB Y8, Y1, Y3
	VPAND    Y0, Y2, Y2
	VPAND    Y1, Y3, Y3
	MASK(Y2, Y3, DX)             // leads of four bytes, which make two units
	ANDQ     CX, DX
	POPCNTQ  DX, DX
	SUBQ     DX, R9
	JMP      counted

stopped:
	TZCNTQ BX, BX
	ADDQ   BX, AX
	XORQ   R13, R13
	BTQ    BX, R12
	SETCS  R13                   // it stopped inside an unusual escape

done:
	SUBQ R13, AX                 // back to the backslash
	VZEROUPPER
	MOVQ AX, n+24(FP)
	MOVQ R8, escapes+32(FP)
	MOVQ R9, wide+40(FP)
	RET
