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

// Source code has an escape every few dozen bytes, so a loop that branches on
// each one mispredicts all the time. This one turns 32 bytes into bit masks and
// checks every escape in them at once.
//
// func plainRunVectors(b []byte) (n, escapes, wide int)
TEXT ·plainRunVectors(SB), NOSPLIT, $0-48
	MOVQ b_base+0(FP), SI
	MOVQ b_len+8(FP), DI
	SUBQ $32, DI                 // the last offset with a whole vector
	XORQ AX, AX                  // n
	XORQ R8, R8                  // escapes
	XORQ R9, R9                  // wide
	MOVQ $0xaaaaaaaaaaaaaaaa, R10
	VPBROADCASTB   marks<>+0(SB), Y4
	VPBROADCASTB   marks<>+1(SB), Y5
	VPBROADCASTB   marks<>+2(SB), Y6
	VBROADCASTI128 letters<>(SB), Y7

vector:
	CMPQ AX, DI
	JGT  done
	VMOVDQU   (SI)(AX*1), Y0
	VPCMPEQB  Y0, Y4, Y1
	VPMOVMSKB Y1, BX             // quotes
	VPSHUFB   Y0, Y7, Y2
	VPCMPEQB  Y0, Y2, Y2
	VPOR      Y1, Y2, Y2
	VPMOVMSKB Y2, R11            // bytes that may follow a backslash
	VPCMPEQB  Y0, Y5, Y1
	VPMOVMSKB Y1, CX             // backslashes
	VPMINUB   Y0, Y6, Y1
	VPCMPEQB  Y0, Y1, Y1
	VPMOVMSKB Y1, R12            // control characters

	// Subtracting a run of backslashes from alternating bits borrows along the
	// run, which marks every second byte from its start: the escaped ones.
	LEAQ (CX)(CX*1), DX
	ORQ  R10, DX
	SUBQ CX, DX
	XORQ R10, DX
	XORQ CX, DX                  // escaped bytes; bit 32 if the last byte escapes

	// Stop at a control character, a free quote, or the backslash of an escape
	// that is unusual or runs past the vector.
	NOTQ R11
	ANDQ DX, R11
	SHRQ $1, R11
	ORQ  R11, R12
	MOVQ DX, R11
	NOTQ R11
	ANDQ BX, R11
	ORQ  R11, R12                // stops

	LEAQ    -1(R12), R13
	MOVQ    R12, R11
	NOTQ    R11
	ANDQ    R11, R13             // the bytes before the first stop
	ANDQ    R13, DX
	POPCNTL DX, DX
	ADDQ    DX, R8
	VPMOVMSKB Y0, BX
	ANDL    R13, BX              // those of them that are not ASCII
	JNZ     multibyte

counted:
	TESTL R12, R12
	JNZ   stopped
	ADDQ  $32, AX
	JMP   vector

multibyte:
	VPBROADCASTB marks<>+3(SB), Y1
	VPCMPGTB  Y0, Y1, Y1
	VPMOVMSKB Y1, CX
	ANDL      BX, CX             // continuation bytes
	POPCNTL   CX, CX
	ADDQ      CX, R9
	VPBROADCASTB marks<>+4(SB), Y1
	VPCMPGTB  Y1, Y0, Y1
	VPMOVMSKB Y1, CX
	ANDL      BX, CX             // leads of four bytes, which make two units
	POPCNTL   CX, CX
	SUBQ      CX, R9
	JMP       counted

stopped:
	BSFL R12, R12
	ADDQ R12, AX

done:
	VZEROUPPER
	MOVQ AX, n+24(FP)
	MOVQ R8, escapes+32(FP)
	MOVQ R9, wide+40(FP)
	RET
