//go:build !purego

#include "textflag.h"

// func foldCRC16(head uint64, words []byte, factors *[4]uint64) uint16
TEXT ·foldCRC16(SB), NOSPLIT, $0-42
	MOVQ  head+0(FP), X0
	MOVQ  words_base+8(FP), SI
	MOVQ  words_len+16(FP), CX
	MOVQ  factors+32(FP), DX
	MOVOU (DX), X1
	MOVOU 16(DX), X2

next:
	MOVOA     X0, X3
	PCLMULQDQ $0x00, X1, X0
	PCLMULQDQ $0x11, X1, X3
	MOVQ      (SI), AX
	BSWAPQ    AX
	MOVQ      AX, X4
	PXOR      X4, X3
	PXOR      X3, X0
	ADDQ      $8, SI
	SUBQ      $8, CX
	JG        next

	// Fold the top half in, find the quotient, and take the remainder.
	MOVOA     X0, X3
	PCLMULQDQ $0x01, X1, X3
	PXOR      X3, X0
	MOVOA     X0, X3
	PCLMULQDQ $0x00, X2, X3
	PSRLDQ    $8, X3
	PXOR      X3, X0
	PCLMULQDQ $0x10, X2, X0
	MOVQ      X0, AX
	MOVW      AX, ret+40(FP)
	RET
