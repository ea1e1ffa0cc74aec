//! A path tracer's kernels. All but those two functions is plain Rust, which the host calls too.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, vec3};
use offload_kernel::math;
use offload_kernel::prelude::*;

const MAX_BOUNCES: usize = 10;
/// A ray ignores anything nearer than this, such as the surface that it leaves.
const NEAR: f32 = 1e-3;
const GLASS_INDEX: f32 = 1.5;
/// The direction of the sun's centre, and the cosine of its radius.
const SUN: Vec3 = vec3(-0.8, 0.48, 0.36);
const SUN_EDGE: f32 = 0.97;

/// Adds samples `first..end` of each pixel to its sum.
#[kernel(block = (8, 8))]
pub fn trace(camera: Camera, scene: &[Sphere], first: u32, end: u32, sums: &[Slot<Vec3>]) {
    let at = thread::global_index();
    if at.x < camera.width && at.y < camera.height {
        let sum = &sums[at.y * camera.width + at.x];
        sum.set((first..end).fold(sum.get(), |sum, n| sum + sample(&camera, scene, at.x, at.y, n)));
    }
}

/// Turns sums of samples into pixels.
#[kernel]
pub fn develop(sums: &[Vec3], samples: u32, pixels: &[Slot<[u8; 3]>]) {
    let i = thread::global_index().x;
    if i < pixels.len() {
        pixels[i].set(to_pixel(sums[i] / samples as f32));
    }
}

/// A thin lens, and the picture behind it.
#[derive(Clone, Copy, ByValue)]
pub struct Camera {
    /// The centre of the lens.
    pub eye: Vec3,
    /// The point in focus at the centre of the picture.
    pub target: Vec3,
    /// The radius of the lens.
    pub aperture: f32,
    /// How wide a strip is in view at the target.
    pub span: f32,
    /// The picture's width, in pixels.
    pub width: usize,
    /// Its height.
    pub height: usize,
}

/// What a scene is made of, besides the floor and the sky.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sphere {
    /// Its centre. The floor is at `y = 0`.
    pub centre: Vec3,
    /// Its radius.
    pub radius: f32,
    /// The share of red, green and blue light that it passes on.
    pub colour: Vec3,
    /// [`Self::PAINT`], [`Self::METAL`] or [`Self::GLASS`].
    pub material: u32,
}

impl Sphere {
    /// Scatters light, under a clear varnish.
    pub const PAINT: u32 = 0;
    /// Reflects light.
    pub const METAL: u32 = 1;
    /// Refracts light.
    pub const GLASS: u32 = 2;

    fn distance(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let offset = self.centre - origin;
        let middle = offset.dot(direction);
        let squared = self.radius * self.radius - (offset - middle * direction).length_squared();
        let half = (squared > 0.0).then(|| squared.sqrt())?;
        let distance = if middle - half > NEAR { middle - half } else { middle + half };
        (distance > NEAR).then_some(distance)
    }
}

/// The light that reaches a pixel along its random path number `n`.
pub fn sample(camera: &Camera, scene: &[Sphere], x: usize, y: usize, n: u32) -> Vec3 {
    let mut random = Random { seed: hash((y * camera.width + x) as u32), n, drawn: 0 };
    let (mut origin, mut direction) = camera.ray(x, y, &mut random);
    let mut tint = Vec3::ONE;
    for _ in 0..MAX_BOUNCES {
        let mut nearest = if direction.y < 0.0 { -origin.y / direction.y } else { f32::INFINITY };
        let mut hit = None;
        for sphere in scene {
            if let Some(distance) = sphere.distance(origin, direction).filter(|&it| it < nearest) {
                (nearest, hit) = (distance, Some(*sphere));
            }
        }
        if nearest == f32::INFINITY {
            return tint * sky(direction);
        }
        origin += nearest * direction;
        let (normal, colour, material) = match hit {
            Some(it) => ((origin - it.centre).normalize(), it.colour, it.material),
            None => (Vec3::Y, vec3(0.2, 0.21, 0.23), Sphere::PAINT),
        };

        let (choice, u, v, cosine) =
            (random.next(), random.next(), random.next(), direction.dot(normal));
        let (facing, ratio) =
            if cosine < 0.0 { (normal, 1.0 / GLASS_INDEX) } else { (-normal, GLASS_INDEX) };
        // Schlick's approximation: a surface glints more at a grazing angle.
        let glint = 0.04 + 0.96 * (1.0 - cosine.abs()).powi(5);
        let (onward, share) = match material {
            _ if choice < glint => (None, Vec3::ONE),
            Sphere::PAINT => {
                let (onward, weight) = scatter(facing, choice > 0.5 + 0.5 * glint, u, v);
                (Some(onward), weight * colour)
            }
            Sphere::GLASS => (direction.refract(facing, ratio).try_normalize(), colour),
            _ => (None, colour),
        };
        (direction, tint) = (onward.unwrap_or(direction.reflect(normal)), tint * share);
        if tint == Vec3::ZERO {
            break;
        }
    }
    Vec3::ZERO
}

/// A direction that paint takes light from, and its weight. Half of all are aimed at the sun, which
/// few would find by chance, and the weight makes up for that.
fn scatter(normal: Vec3, is_aimed: bool, u: f32, v: f32) -> (Vec3, f32) {
    let height = 1.0 - u * (1.0 - if is_aimed { SUN_EDGE } else { -1.0 });
    let point =
        height * SUN + (1.0 - height * height).sqrt() * circle(SUN.any_orthonormal_pair(), v);
    let direction = if is_aimed { point } else { (normal + point).normalize_or(normal) };
    let by_chance = direction.dot(normal);
    let by_aim = if direction.dot(SUN) > SUN_EDGE { 0.5 / (1.0 - SUN_EDGE) } else { 0.0 };
    (direction, if by_chance > 0.0 { 2.0 * by_chance / (by_chance + by_aim) } else { 0.0 })
}

/// A point of the circle through two axes. `math` gives the host the same bits as a device.
fn circle((first, second): (Vec3, Vec3), turns: f32) -> Vec3 {
    math::cos(TAU * turns) * first + math::sin(TAU * turns) * second
}

/// An evening sky.
fn sky(direction: Vec3) -> Vec3 {
    let sun = if direction.dot(SUN) > SUN_EDGE { vec3(20.0, 16.5, 12.0) } else { Vec3::ZERO };
    vec3(0.05, 0.12, 0.32).lerp(vec3(1.0, 0.55, 0.3), (1.0 - direction.y).powi(10)) + sun
}

/// Squeezes light of any strength into a display's range.
pub fn to_pixel(light: Vec3) -> [u8; 3] {
    let encode = |level: f32| math::powf(1.0 - math::exp(-1.5 * level), 1.0 / 2.2);
    light.to_array().map(|level| (255.0 * encode(level)).round() as u8)
}

impl Camera {
    /// A ray from a random point of the lens through a random point of a pixel.
    fn ray(&self, x: usize, y: usize, random: &mut Random) -> (Vec3, Vec3) {
        let forward = (self.target - self.eye).normalize();
        let right = forward.cross(Vec3::Y).normalize();
        let down = forward.cross(right);
        let across = x as f32 + random.next() - 0.5 * self.width as f32;
        let along = y as f32 + random.next() - 0.5 * self.height as f32;
        let aim = self.target + (across * right + along * down) * (self.span / self.width as f32);
        let radius = self.aperture * random.next().sqrt();
        let origin = self.eye + radius * circle((right, down), random.next());
        (origin, (aim - origin).normalize())
    }
}

/// The numbers that steer path `n` of a pixel. Each starts at random, and moves on by an irrational
/// step from one path to the next, which spreads paths more evenly than chance would.
struct Random {
    seed: u32,
    n: u32,
    drawn: u32,
}

impl Random {
    /// From 0 up to 1.
    fn next(&mut self) -> f32 {
        const PRIMES: [f32; 16] =
            [13., 17., 19., 23., 5., 2., 3., 7., 11., 29., 31., 37., 41., 43., 47., 53.];
        let root = PRIMES[self.drawn as usize % PRIMES.len()].sqrt();
        let step = (root.fract() * u32::MAX as f32) as u32;
        let start = hash(self.seed.wrapping_add(self.drawn));
        let bits = start.wrapping_add(self.n.wrapping_mul(step));
        self.drawn += 1;
        (bits >> 8) as f32 / (1 << 24) as f32
    }
}

fn hash(x: u32) -> u32 {
    let x = (x ^ x >> 16).wrapping_mul(0x85eb_ca6b);
    let x = (x ^ x >> 13).wrapping_mul(0xc2b2_ae35);
    x ^ x >> 16
}
